"""Random scripts for PostgreSQL. Nothing here knows their lineage: it only keeps them valid and every edge alive.

All columns are numeric. If each table is one row of zeros, then each expression is zero, each condition holds, and a
zero that is written 0.0 keeps its decimal place through every expression that uses it.
"""

import random
from collections import Counter
from dataclasses import dataclass, field

# Tables, columns, aliases and CTEs all draw on the same few names, so that they shadow each other.
NAMES = ["id", "a", "b", "c", '"A"', '"b c"']
ALIASES = ["orders", "items", '"Orders"', "s", "t", '"T"', "a", "raw"]
SOURCES = {
    "raw.orders": ["id", "a", "b"],
    "stg.orders": ["b", "c", "id", "a"],
    'raw."Orders"': ['"A"', "a", "id"],
    "stg.items": ["c", '"b c"', "id"],
    "public.items": ["id", "b", '"A"'],
}
TARGETS = {"mart.totals": NAMES[::-1], 'mart."Totals"': NAMES, "mart.keyed": ["b", "id", '"A"', "c", "a", '"b c"']}
SCHEMA = "CREATE SCHEMA raw; CREATE SCHEMA stg; CREATE SCHEMA mart;\n" + "".join(
    f"CREATE TABLE {table} ({', '.join(f'{name} numeric' for name in names)});\n"
    for table, names in (SOURCES | TARGETS).items()
)
SCHEMA += "ALTER TABLE mart.keyed ADD UNIQUE (id);\n"

EXPRESSIONS = [
    "({} + {})",
    "({} - 2 * {})",
    "abs({})",
    "coalesce(NULL, {}, 0)",
    "greatest(-1, {})",
    "nullif({}, 7)",
    "CAST({} AS text)::numeric",
    "(ARRAY[{}])[1]",
    "(jsonb_build_object('a', {}) ->> 'a')::numeric",
    "CASE WHEN scale({}) = 0 THEN {} ELSE 0.0 END",
    "CASE WHEN scale({}) > 0 THEN 0.0 ELSE {} END",
    "CASE scale({}) WHEN 0 THEN 0::numeric ELSE 0.0 END",
]
CONDITIONS = ["{} = {}", "{} <= {}", "{} < 2", "{} IN (0, 2)", "{} BETWEEN 0 AND {}", "({} = 0 OR NOT {} > 1)"]
SUMS = ["sum({})", "round(0, count(nullif(scale({}), 0))::int)"]
PICKS = ["min({})", "max({})", "(array_agg({}))[1]"]


@dataclass
class Rows:
    """`mixed` rows differ in their sources, so a step that keeps only one of them would hide an edge."""

    sql: str
    names: list[str]
    mixed: bool = False


@dataclass
class From:
    sql: str
    tables: dict[str, list[str]]
    star: list[str]
    mixed: bool = False
    outer: list[str] = field(default_factory=list)

    @property
    def own(self):
        qualified = [f"{alias}.{name}" for alias, names in self.tables.items() for name in names]
        return qualified + 2 * [name for name, count in Counter(self.star).items() if count == 1]

    @property
    def visible(self):
        hidden = {*self.tables, *self.star}
        return self.own + [name for name in self.outer if name.partition(".")[0] not in hidden]


class Queries(random.Random):
    """`tables` is what a name in FROM can mean at this point of the script."""

    tables: dict[str, Rows]

    def chance(self, share):
        return self.random() < share

    def some(self, names, most=3):
        return self.sample(names, self.randint(1, min(most, len(names))))

    def spelt(self, name):
        if self.chance(0.8):
            return name
        return ".".join(part if '"' in part else self.choice([part.upper(), f'"{part}"']) for part in name.split("."))

    def column(self, columns):
        return self.spelt(self.choice(columns))

    def fill(self, templates, part):
        template = self.choice(templates)
        return template.format(*(part() for _ in range(template.count("{}"))))

    def value(self, columns, depth):
        if self.chance(0.55):
            return self.column(columns)
        if self.chance(0.08):
            return "0::numeric"
        if depth > 0 and self.chance(0.2):
            inner = self.source(depth - 1, columns)
            where = f"FROM {inner.sql} WHERE {self.condition(inner.visible, 0)}"
            if inner.mixed or self.chance(0.5):
                return f"(SELECT sum({self.column(inner.own)}) {where})"
            return f"(SELECT {self.value(inner.visible, 0)} {where} ORDER BY ({self.column(inner.own)} + 1) LIMIT 1)"
        return self.fill(EXPRESSIONS, lambda: self.value(columns, 0))

    def condition(self, columns, depth):
        if depth > 0 and self.chance(0.3):
            form = self.choice(["EXISTS ({1})", "{0} IN ({1})", "{0} <= ALL ({1})", "{0} - 1 NOT IN ({1})"])
            return form.format(self.column(columns), self.select(depth - 1, 1, columns).sql)
        return self.fill(CONDITIONS, lambda: self.column(columns))

    def item(self, depth, taken=(), outer=(), beside=None):
        """One entry of a FROM clause. `beside` is what it may read if it is lateral."""
        alias = self.choice([name for name in ALIASES if name not in taken])
        if beside and self.chance(0.3):
            first, second, third = (self.column(beside) for _ in range(3))
            if depth > 0 and self.chance(0.7):
                rows = self.subquery(depth - 1, beside)
            elif self.chance(0.5):
                rows = Rows(f"(VALUES ({first}, {second}), ({third}, 0))", ["", ""], True)
            else:
                rows = Rows(f"unnest(ARRAY[{first}, {second}])", [""], True)
            rows.sql = f"LATERAL {rows.sql}"
        elif depth > 0 and self.chance(0.5):
            rows = self.subquery(depth - 1, () if beside else outer)
        else:
            # The newest names are those of CTEs and temporary tables.
            name = self.choice([*self.tables, *3 * list(self.tables)[-2:]])
            rows = Rows(self.spelt(name), self.tables[name].names, self.tables[name].mixed)
            if (bare := name.rpartition(".")[2]) not in taken and self.chance(0.4):
                return From(rows.sql, {bare: rows.names}, rows.names, rows.mixed)
        names, sql = rows.names, f"{rows.sql}{self.choice([' AS ', ' '])}{self.spelt(alias)}"
        if "" in names or self.chance(0.15):
            names = self.sample(NAMES, len(names))
            sql += f" ({', '.join(names)})"
        return From(sql, {alias: names}, names, rows.mixed)

    def subquery(self, depth, outer):
        rows = self.query(depth, None, outer)
        return Rows(f"({rows.sql})", rows.names, rows.mixed)

    def source(self, depth, outer=(), taken=()):
        left = self.item(depth, taken, outer)
        for _ in range(self.choice([0, 0, 0, 1, 1, 2])):
            kind = self.choice(["JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "CROSS JOIN"])
            # To a lateral item, the names of an UPDATE's target are visible, but forbidden.
            beside = None if taken or kind == "RIGHT JOIN" else left.own
            right = self.item(depth, [*taken, *left.tables], (), beside)
            both = From("", left.tables | right.tables, left.star + right.star, left.mixed or right.mixed)
            shared = [name for name in right.star if name in left.star]
            if kind == "CROSS JOIN":
                both.sql = f"{left.sql} {kind} {right.sql}"
            elif shared and all(left.star.count(name) == 1 for name in shared) and self.chance(0.6):
                if self.chance(0.25):
                    both.sql = f"{left.sql} NATURAL {kind} {right.sql}"
                else:
                    shared = self.sample(shared, len(shared)) if self.chance(0.5) else self.some(shared)
                    both.sql = f"{left.sql} {kind} {right.sql} USING ({', '.join(map(self.spelt, shared))})"
                both.star = shared + [name for name in both.star if name not in shared]
            else:
                both.sql = f"{left.sql} {kind} {right.sql} ON {self.condition(both.own, 0)}"
            left = both
        left.outer = list(outer)
        return left

    def aggregate(self, source):
        call = self.fill(SUMS if source.mixed else SUMS + PICKS, lambda: self.column(source.own))
        if call.startswith(("sum", "min")) and self.chance(0.4):
            call += f" FILTER (WHERE {self.condition(source.own, 0)})"
        return call

    def window(self, source):
        return f"(PARTITION BY {self.column(source.own)} ORDER BY {self.column(source.own)} DESC)"

    def select(self, depth, width, outer):
        source = self.source(depth, outer)
        names = self.sample(NAMES, width or self.randint(1, 4))
        tail = f" WHERE {self.condition(source.visible, depth)}" if self.chance(0.4) else ""
        mixed, shape = source.mixed, self.random()
        stars = {"*": source.star} | {f"{alias}.*": listed for alias, listed in source.tables.items()}
        stars = {star: own for star, own in stars.items() if len(set(own)) == len(own) == (width or len(own))}
        if shape < 0.25 and stars:
            star = self.choice([*stars, next(iter(stars))])
            return Rows(f"SELECT {star} FROM {source.sql}{tail}", stars[star], mixed)
        if shape > 0.8:
            values, mixed = [self.aggregate(source) for _ in names], False
            key = self.column(source.own)
            if not source.mixed and self.chance(0.6):
                values[-1] = key
                # Only a name that no input column has means the output column.
                tail += f" GROUP BY {self.choice([key, len(names), key if names[-1] in source.star else names[-1]])}"
            elif self.chance(0.7):
                tail += f" GROUP BY {key}"
            tail += f" HAVING {self.aggregate(source)} < 3" if self.chance(0.3) else ""
        else:
            values = [self.value(source.visible, depth) for _ in names]
            if shape > 0.65:
                call = self.fill(["sum({})", "1 - rank()"], lambda: self.column(source.own))
                named = self.chance(0.3)
                values[0] = f"({call} OVER {'w' if named else self.window(source)})::numeric"
                tail += f" WINDOW w AS {self.window(source)}" if named else ""
        listed = ", ".join(f"{value} AS {self.spelt(name)}" for value, name in zip(values, names, strict=True))
        if not mixed and self.chance(0.25):
            key = self.choice([self.choice(names), self.randint(1, len(names))])
            form = self.choice(["DISTINCT {0}", "DISTINCT ON ({1}) {0}", "{0}"])
            listed = form.format(listed, key)
            tail += f" ORDER BY {key} LIMIT 2" if form == "{0}" else ""
        return Rows(f"SELECT {listed} FROM {source.sql}{tail}", names, mixed)

    def query(self, depth, width=None, outer=()):
        forms = 8 * [self.select] + [self.with_cte, self.with_cte, self.set_operation, self.set_operation]
        forms += [self.choice([self.recursive, self.full_join])]
        return (self.choice(forms) if depth > 0 else self.select)(depth, width, outer)

    def ctes(self, depth):
        """Adds to `tables`, which the caller puts back."""
        parts = []
        for name in self.some(ALIASES, 2):
            rows = self.query(depth)
            names = self.sample(NAMES, len(rows.names)) if self.chance(0.3) else rows.names
            listed = "" if names is rows.names else f" ({', '.join(names)})"
            parts.append(f"{self.spelt(name)}{listed} AS {self.choice(['', '', 'MATERIALIZED '])}({rows.sql})")
            self.define(name, Rows(name, names, rows.mixed))
        return f"WITH {', '.join(parts)} "

    def define(self, name, rows):
        self.tables = {other: old for other, old in self.tables.items() if other != name} | {name: rows}

    def with_cte(self, depth, width, outer):
        before = self.tables
        head = self.ctes(depth - 1)
        rows = self.select(depth - 1, width, outer)
        self.tables = before
        return Rows(head + rows.sql, rows.names, rows.mixed)

    def set_operation(self, depth, width, outer):
        left = self.query(depth - 1, width, outer)
        right = self.query(depth - 1, len(left.names), outer)
        if not left.mixed and not right.mixed and self.chance(0.3):
            tagged = f"SELECT *, 1 AS n FROM ({left.sql}) l UNION SELECT *, 2 FROM ({right.sql}) r"
            return Rows(f"SELECT {', '.join(left.names)} FROM ({tagged}) u", left.names, True)
        if not left.mixed and self.chance(0.3):
            others = ", ".join(f"{name} + 1" for name in right.names)
            return Rows(f"({left.sql}) EXCEPT SELECT {others} FROM ({right.sql}) r", left.names)
        return Rows(f"({left.sql}) UNION ALL ({right.sql})", left.names, True)

    def recursive(self, depth, width, outer):
        start = self.query(depth - 1, width)
        names = self.sample(NAMES, len(start.names))
        table = self.choice(list(SOURCES))
        columns = [f"r.{name}" for name in names] * 2 + [f"s.{name}" for name in SOURCES[table]]
        step = ", ".join(self.value(columns, 0) for _ in names)
        body = (
            f"SELECT 0, q.* FROM ({start.sql}) q UNION ALL "
            f"SELECT n + 1, {step} FROM r JOIN {table} s ON s.id = r.{self.choice(names)} WHERE n < {len(names)}"
        )
        listed = ", ".join(names)
        return Rows(f"WITH RECURSIVE r (n, {listed}) AS ({body}) SELECT {listed} FROM r", names, True)

    def full_join(self, depth, width, outer):
        """The keys differ, so that the joined column has a row from each side."""
        left, right = self.query(depth - 1), self.query(depth - 1)
        names = self.sample(NAMES, width or 2)
        values = ["0 * k", *(f"coalesce({self.choice(['l.x', 'r.x'])}, 0)" for _ in names[1:])]
        return Rows(
            f"SELECT {', '.join(f'{value} AS {name}' for value, name in zip(values, names, strict=True))} "
            f"FROM (SELECT {left.names[0]} AS k, {left.names[-1]} AS x FROM ({left.sql}) q) l "
            f"FULL JOIN (SELECT {right.names[0]} + 1 AS k, {right.names[-1]} AS x FROM ({right.sql}) q) r USING (k)",
            names,
            True,
        )


class Script(Queries):
    """`statements` write each of `outputs` once, and read no output but the one that they update."""

    def __init__(self, seed):
        super().__init__(seed)
        self.statements, self.outputs, self.views, self.temporary = [], [], [], {}
        self.use(["public"])
        writes = [self.insert, self.insert, self.create, self.create, self.update, self.merge, self.upsert]
        for write in self.sample(writes, self.choice([1, 1, 1, 2])):
            for _ in range(self.choice([0, 1, 1, 2])):
                self.choice([self.set_path, self.make_temporary])()
            write()
        self.sql = "".join(f"{statement};\n" for statement in self.statements)

    def use(self, path):
        self.path = path
        self.tables = {name: Rows(name, names) for name, names in SOURCES.items()}
        for schema in reversed(path):
            for name in SOURCES:
                if name.startswith(f"{schema}."):
                    self.define(name.partition(".")[2], self.tables[name])
        for name, rows in self.temporary.items():
            self.define(name, rows)

    def set_path(self):
        self.use(self.some(["raw", "stg", "public", "mart"], 4))
        self.statements.append(f"SET search_path {self.choice(['TO', '='])} {', '.join(map(self.spelt, self.path))}")

    def make_temporary(self):
        name = self.choice([name for name in ALIASES if name not in self.temporary])
        if self.chance(0.7):
            rows = self.query(1)
            self.statements.append(f"CREATE TEMP {self.choice(['TABLE', 'VIEW'])} {self.spelt(name)} AS {rows.sql}")
        else:
            rows = Rows(name, self.sample(NAMES, 3), True)
            self.statements.append(f"CREATE TEMPORARY TABLE {name} ({', '.join(f'{n} numeric' for n in rows.names)})")
            # The name already means the new, empty table.
            self.tables.pop(name, None)
            for _ in range(self.randint(1, 2)):
                listed = self.choice(["", f"({', '.join(self.sample(rows.names, 3))}) "])
                self.statements.append(f"INSERT INTO {name} {listed}{self.query(1, 3).sql}")
            if self.chance(0.4):
                changed, other = self.sample(rows.names, 2)
                self.statements.append(f"UPDATE {name} SET {changed} = {changed} + {other}")
        self.temporary[name] = rows
        self.use(self.path)

    def target(self, *choices):
        self.outputs.append(self.choice([name for name in choices or list(TARGETS)[:2] if name not in self.outputs]))
        name = self.outputs[-1]
        return self.spelt(name.partition(".")[2] if "mart" in self.path and self.chance(0.7) else name)

    def write(self, statement):
        head = self.ctes(1) if self.chance(0.2) else ""
        self.statements.append(head + statement())
        self.use(self.path)

    def insert(self):
        def statement():
            rows = self.query(2)
            listed = f"({', '.join(map(self.spelt, self.sample(NAMES, len(rows.names))))}) " * self.chance(0.6)
            return f"INSERT INTO {self.target()} {listed}{rows.sql}"

        self.write(statement)

    def create(self):
        rows = self.query(2)
        name = self.target("mart.made", 'mart."Made"')
        if self.path[0] != "mart" and "." not in name:
            name = f"mart.{name}"
        kind = "TABLE" if self.temporary else self.choice(["TABLE", "TABLE", "VIEW", "MATERIALIZED VIEW"])
        listed = f" ({', '.join(self.some(['w', 'x', 'y', 'Z'], len(rows.names)))})" * self.chance(0.25)
        self.statements.append(f"CREATE {kind} {name}{listed} AS {rows.sql}")
        if kind == "VIEW":
            self.views.append(self.outputs[-1])

    def unique(self, width):
        """A query whose first column has no value twice."""
        rows = self.query(1, width)
        if rows.mixed:
            listed = ", ".join(f"sum({name}) AS {name}" for name in rows.names)
        else:
            listed = f"DISTINCT ON (1) {', '.join(rows.names)}"
        return Rows(f"SELECT {listed} FROM ({rows.sql}) q", rows.names)

    def assignments(self, columns):
        names = self.some(NAMES[1:])
        values = [self.value(columns, 1) for _ in names]
        if len(names) > 1 and self.chance(0.3):
            return f"({', '.join(names)}) = ({self.choice(['', 'SELECT '])}{', '.join(values)})"
        return ", ".join(f"{self.spelt(name)} = {value}" for name, value in zip(names, values, strict=True))

    def update(self):
        def statement():
            alias = self.choice(ALIASES)
            source = self.source(1, taken=[alias])
            if source.mixed or self.chance(0.2):
                source = From("", {}, [])
            columns = From("", {alias: NAMES} | source.tables, NAMES + source.star).own
            tail = f"{source.sql and ' FROM '}{source.sql} WHERE {self.condition(columns, 1)}"
            return f"UPDATE {self.target()} AS {alias} SET {self.assignments(columns)}{tail}"

        self.write(statement)

    def merge(self):
        def statement():
            target, alias = self.sample(ALIASES, 2)
            table = self.choice(list(SOURCES))
            rows = self.unique(None) if self.chance(0.7) else Rows(table, SOURCES[table])
            source = From(rows.sql if rows.sql == table else f"({rows.sql})", {alias: rows.names}, rows.names)
            columns = From("", {target: NAMES} | source.tables, NAMES + source.star).own
            names = self.some(NAMES)
            listed = f"({', '.join(names)}) " * self.chance(0.7)
            inserted = ", ".join(self.value(source.own, 0) for _ in names)
            actions = [
                f"WHEN MATCHED AND {self.column(columns)} > 1 THEN DELETE",
                f"WHEN MATCHED AND {self.condition(columns, 0)} THEN UPDATE SET {self.assignments(columns)}",
                f"WHEN NOT MATCHED THEN INSERT {listed}VALUES ({inserted})",
            ]
            return (
                f"MERGE INTO {self.target()} {target} USING {source.sql} AS {alias} "
                f"ON {target}.{self.choice(NAMES)} = {alias}.{rows.names[0]} {' '.join(self.some(actions))}"
            )

        self.write(statement)

    def upsert(self):
        def statement():
            names = ["id", *self.some(NAMES[1:])]
            alias = self.choice(["keyed", "t"])
            columns = [f"{alias}.{name}" for name in NAMES] + 3 * [f"excluded.{name}" for name in names]
            action = f"UPDATE SET {self.assignments(columns)}"
            action = self.choice([action, action, f"{action} WHERE {self.condition(columns, 0)}", "NOTHING"])
            return (
                f"INSERT INTO {self.target('mart.keyed')}{' AS t' * (alias == 't')} ({', '.join(names)}) "
                f"{self.unique(len(names)).sql} ON CONFLICT (id) DO {action}"
            )

        self.write(statement)
