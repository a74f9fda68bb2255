"""A statement's column edges, read from the tree into which PostgreSQL 15 itself has resolved it."""

import re
from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]
# The queries that enclose an expression, the innermost first.
Scope = tuple[Node, ...]
# A relation's OID, and the number of one of its columns. 0 is the whole row.
Cell = tuple[int, int]

TOKEN = re.compile(r"[(){}]|(?:\\.|[^\s(){}\\])+", re.DOTALL)
RELATION, SUBQUERY, JOIN, FUNCTION, TABLE_FUNCTION, VALUES, CTE = "0123456"
EXISTS, EXCEPT = "0", "3"


def parse(text: str) -> Any:
    """A node becomes a dict, with its type under "". Only the first token of a field counts."""
    stack: list[list[Any]] = [[]]
    for token in TOKEN.findall(text):
        if token in ("(", "{"):
            stack.append([])
        elif token == ")":
            items = stack.pop()
            stack[-1].append(items)
        elif token == "}":
            items = stack.pop()
            fields = {key[1:]: items[at + 1] for at, key in enumerate(items) if isinstance(key, str) and key[0] == ":"}
            stack[-1].append({"": items[0]} | fields)
        else:
            stack[-1].append([] if token == "<>" else token)
    return stack[0][0]


class Walk:
    """The cells that one value is computed from.

    If `loose`, it also takes those that only partition, order or filter a window, an aggregate or a subquery.
    """

    def __init__(self, loose: bool) -> None:
        self.loose = loose
        self.cells: set[Cell] = set()
        self._visited: set[tuple[int, int]] = set()

    def value(self, node: Any, scope: Scope) -> None:
        if isinstance(node, list):
            for item in node:
                self.value(item, scope)
        elif not isinstance(node, dict):
            return
        elif node[""] == "VAR":
            self.variable(int(node["varno"]), int(node["varattno"]), scope[int(node["varlevelsup"]) :])
        elif node[""] == "QUERY":
            self.output(node, 0, scope)
            if self.loose:
                self.value(node["jointree"], (node, *scope))
        elif node[""] == "PARAM" and node["paramkind"] == "3":
            # SET (a, b) = (SELECT ...)
            number, position = divmod(int(node["paramid"]), 1 << 16)
            for entry in assignments(scope[0]):
                if entry["expr"].get("subLinkId") == str(number):
                    self.output(entry["expr"]["subselect"], position, scope)
        elif self.loose:
            self.value(list(node.values()), scope)
            if node[""] == "WINDOWFUNC":
                window = next(each for each in scope[0]["windowClause"] if each["winref"] == node["winref"])
                keys = {key["tleSortGroupRef"] for key in window["partitionClause"] + window["orderClause"]}
                self.value([entry for entry in scope[0]["targetList"] if entry["ressortgroupref"] in keys], scope)
        elif node.get("subLinkType") != EXISTS and node.get("resjunk") != "true":
            self.value([child for key, child in node.items() if key != "aggfilter"], scope)

    def variable(self, index: int, position: int, scope: Scope) -> None:
        query = scope[0]
        entry = query["rtable"][index - 1]
        kind = entry["rtekind"]
        if query["onConflict"] and int(query["onConflict"]["exclRelIndex"]) == index:
            self.value([each for each in query["targetList"] if position in (0, int(each["resno"]))], scope)
        elif kind == RELATION:
            self.cells.add((int(entry["relid"]), position))
        elif kind == SUBQUERY:
            self.output(entry["subquery"], position, scope)
        elif kind == CTE:
            scope = scope[int(entry["ctelevelsup"]) :]
            cte = next(each for each in scope[0]["cteList"] if each["ctename"] == entry["ctename"])
            self.output(cte["ctequery"], position, scope)
        elif kind == JOIN:
            self.value(pick(entry["joinaliasvars"], position), scope)
        elif kind == VALUES:
            self.value([pick(row, position) for row in entry["values_lists"]], scope)
        elif kind == FUNCTION:
            calls = [call["funcexpr"] for call in entry["functions"] for _ in range(int(call["funccolcount"]))]
            self.value(pick(calls, position), scope)
        elif kind == TABLE_FUNCTION:
            self.value(entry["tablefunc"], scope)

    def output(self, query: Node, position: int, outer: Scope) -> None:
        if (id(query), position) in self._visited:
            return
        self._visited.add((id(query), position))
        scope = (query, *outer)
        if query["setOperations"]:
            for index in branches(query["setOperations"]):
                self.variable(index, position, scope)
        elif query["returningList"]:
            for entry in pick(query["returningList"], position):
                # A column that the statement has just written gives back what was written.
                column = entry["expr"].get("varno"), entry["expr"].get("varattno")
                written = [each for each in assignments(query) if (query["resultRelation"], each["resno"]) == column]
                self.value(written or entry, scope)
        else:
            self.value(pick(query["targetList"], position), scope)


def pick(items: list[Any], position: int) -> list[Any]:
    return items[position - 1 : position] if position else items


def branches(node: Node) -> list[int]:
    if node[""] == "RANGETBLREF":
        return [int(node["rtindex"])]
    return branches(node["larg"]) + ([] if node["op"] == EXCEPT else branches(node["rarg"]))


def assignments(query: Node) -> list[Node]:
    upserted = query["onConflict"]["onConflictSet"] if query["onConflict"] else []
    merged = [entry for action in query["mergeActionList"] for entry in action["targetList"]]
    return [*query["targetList"], *upserted, *merged]


def edges(query: Node, loose: bool, created: int = 0, outer: Scope = ()) -> Iterator[tuple[Cell, Cell]]:
    """Each (source, target). `created` is the table or view that is made from the query."""
    scope = (query, *outer)
    for cte in query["cteList"]:
        yield from edges(cte["ctequery"], loose, 0, scope)
    index = int(query["resultRelation"])
    if target := int(query["rtable"][index - 1]["relid"]) if index else created:
        for entry in assignments(query):
            walk = Walk(loose)
            if entry["resjunk"] == "true":
                continue
            if index:
                walk.value(entry["expr"], scope)
            else:
                walk.output(query, int(entry["resno"]), outer)
            yield from ((source, (target, int(entry["resno"]))) for source in walk.cells)
