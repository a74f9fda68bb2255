"""Cuts a script into statements, without comments, bound parameters and the bulk of long lists of constants.

sqlglot's tokenizer would give up on the whole script at one bad quote, at a psql command or at COPY's data.
"""

import re
from collections.abc import Iterator
from functools import cache

from lineage_agent.tracing.sql.dialects import Rules

ROWS_PARAMETER = "lineage_rows"

_PLAIN = r"'(?:[^']++|'')*+'"
_ESCAPED = r"{0}(?:[^{0}\\]++|\\.|{0}{0})*+{0}"
_PARAMETER = r"%s\b|%\([^()\n]{1,200}\)s"
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_END_OF_DATA = re.compile(r"^\\\.[ \t]*\r?$", re.MULTILINE)
_COPY_IN = re.compile(r"\s*COPY\b[^']*\bFROM\s+STDIN\b", re.IGNORECASE)
_ROUTINE = re.compile(
    r"\s*(?:CREATE|ALTER)\s+(?:OR\s+\w+\s+|DEFINER\s*=\s*\S+\s+|TEMP\w*\s+|SECURE\s+)*"
    r"(?:FUNCTION|PROC|PROCEDURE|TRIGGER|EVENT|TASK)\b",
    re.IGNORECASE,
)
_RULE = re.compile(r"\s*CREATE\s+(?:OR\s+REPLACE\s+)?RULE\b", re.IGNORECASE)
_CONTROL = re.compile(r"\s*(?:\w+\s*:\s*)?(?:IF|ELSE|WHILE|LOOP|REPEAT|FOR|CASE|EXCEPTION|END\s+TRY)\b", re.IGNORECASE)
_BRANCH_EDGE = re.compile(r"\\(if|endif)\b")
_PSQL = {"\\copy": "COPY {0}"} | dict.fromkeys(("\\c", "\\connect"), 'CONNECT TO "{1}"')
_PSQL |= dict.fromkeys(("\\i", "\\ir", "\\include", "\\include_relative"), "CALL")
_CLOSED_BY_NAME = ("IF", "WHILE", "LOOP", "REPEAT", "FOR")


@cache
def _scanner(rules: Rules) -> re.Pattern[str]:
    tokenizer = rules.dialect.tokenizer_class
    backslash = "\\" in tokenizer.STRING_ESCAPES
    string = _ESCAPED.format("'") if backslash else _PLAIN
    quoted = [string, _ESCAPED.format('"') if backslash and '"' in tokenizer.QUOTES else r'"[^"]*+"']
    quoted += [r"`[^`]*+`"] * ("`" in tokenizer.IDENTIFIERS)
    quoted += [r"\[(?:[^]]++|]])*+]"] * (("[", "]") in tokenizer.IDENTIFIERS)
    if "'''" in tokenizer.QUOTES:
        quoted = [r"'''.*?'''", r'""".*?"""', *quoted]
    if not backslash:
        quoted.append(r"\bE" + _ESCAPED.format("'"))
    constant = rf"\s*+(?:[-+]?\d[\d.]*+(?:e[-+]?\d+)?|N?{string}|NULL|TRUE|FALSE|\?|{_PARAMETER})(?:::\w++)?\s*+"
    row = rf"\s*+\({constant}(?:,{constant})*+\)\s*+"
    starts = [re.escape(start) for start in tokenizer.COMMENTS if isinstance(start, str)]
    if rules.name == "mysql":
        starts = [r"--(?!\S)", "#"]
    parts = {
        "quoted": "|".join(quoted),
        "dollar": r"(?<![\w$])\$(?:[^\W\d]\w*+)?\$",
        "comment": rf"(?:{'|'.join(starts)})[^\n\r]*+",
        "block": r"/\*",
        "unclosed": r"['\"]" + r"|\[" * (("[", "]") in tokenizer.IDENTIFIERS),
        "meta": r"\\[a-z!.][^\n]*+" if rules.like_postgres else r"^DELIMITER[ \t][^\n]*+",
        "end": r";|^[ \t]*+GO[ \t]*+\r?$" if rules.name == "tsql" else ";",
        "rows": rf"\bVALUES\s*+(?:{_PARAMETER})",
        "values": rf"(?P<first>\bVALUES{row})(?:,{row}){{200,}}+",
        "list": rf"\bIN\s*+(?:\({constant}(?:,{constant}){{200,}}+\)|{_PARAMETER})",
        "parameter": r"(?<![\w)\]])%s\b|%\([^()\n]{1,200}\)s|\bCURRENT\s+OF\s+\w+|(?<![\w:\]\[)\"']):\d+",
        "percent": "%%",
        "noise": r"\bOVERRIDING\s+(?:SYSTEM|USER)\s+VALUE\b|\bBY\s+POSITION(?=\s+(?:SELECT|VALUES)\b)",
        "word": r"(?<![.@#$])\b(?:END(?:\s+(?:IF|WHILE|LOOP|REPEAT|FOR|CASE))?|CASE|BEGIN(?!\s+TRAN))\b",
    }
    if rules.is_postgres:
        # Users and extensions define operators of their own. Which one it is makes no difference to lineage.
        parts["operator"] = r"(?<=\s)(?!!=\s|\|+/\s|[<>=]+\?)(?=[-+*<>=]{0,4}[~!@#%^&|?])[-+*<>=~!@#%^&|?]{2,5}(?=\s)"
    if rules.name == "tsql":
        verbs = r"INSERT|UPDATE|DELETE|MERGE|CREATE|DROP|ALTER|TRUNCATE|DECLARE|EXEC|EXECUTE|USE|PRINT|COMMIT|ROLLBACK"
        parts["verb"] = rf"^[ \t]*+(?=(?:{verbs})\b)[a-z]"
    return re.compile("|".join(f"(?P<{name}>{part})" for name, part in parts.items()), re.I | re.S | re.M)


_REPLACEMENTS = {
    "comment": " ",
    "noise": " ",
    "percent": "%",
    "operator": "||",
    "parameter": " ? ",
    "list": "IN (?)",
    "rows": f"VALUES (:{ROWS_PARAMETER})",
}


class _Statement:
    """One that is being collected. A routine's body and a procedural block have semicolons of their own."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.pieces: list[str] = []
        self.head = ""
        self.depth = self.parentheses = self.named_blocks = 0
        self._since_end = 0

    def add(self, text: str, code: bool = False) -> None:
        self.pieces.append(text)
        if len(self.head) < 200:
            self.head = (self.head + text[:1000]).lstrip()
        if code:
            self.parentheses += text.count("(") - text.count(")")

    def count(self, word: str) -> None:
        first, *rest = word.upper().split()
        if rest and rest[0] in _CLOSED_BY_NAME:
            self.named_blocks -= 1
        else:
            self.depth += -1 if first == "END" else 1

    def goes_on(self) -> bool:
        """Is called once at each semicolon."""
        if _RULE.match(self.head):
            return self.parentheses > 0
        if _ROUTINE.match(self.head):
            return self.depth > 0 or self._rules.name == "tsql"
        if self._rules.like_postgres or not _CONTROL.match(self.head):
            return False
        if self._rules.name != "tsql":
            latest = "".join(self.pieces[self._since_end :])
            self._since_end = len(self.pieces) + 1
            opener = r"(?:^\s*|\b(?:THEN|ELSE|DO|LOOP|BEGIN)\s+)(?=(?:IF|WHILE|LOOP|REPEAT|FOR)\s)"
            self.named_blocks += len(re.findall(opener, latest, re.IGNORECASE))
        # A handler lasts to the END of a block that began in an earlier statement.
        return self.depth + self.head.upper().startswith(("EXCEPTION", "END")) > 0 or self.named_blocks > 0

    def ends_at_verb(self) -> bool:
        """T-SQL needs no semicolons."""
        compound = re.match(r"(WITH|MERGE|ALTER|GRANT|REVOKE|DENY|IF|ELSE|WHILE|END\s+TRY)\b", self.head, re.IGNORECASE)
        return bool(self.head) and self.parentheses == 0 and not compound and not _ROUTINE.match(self.head)


def statements(script: str, rules: Rules) -> Iterator[str]:
    scanner, current, position = _scanner(rules), _Statement(rules), 0
    script = script.removeprefix("\ufeff")
    while match := scanner.search(script, position):
        current.add(script[position : match.start()], code=True)
        kind, text, position = match.lastgroup or "", match[0], match.end()
        if kind in _REPLACEMENTS:
            current.add(_REPLACEMENTS[kind])
        elif kind == "values":
            current.add(re.sub(_PARAMETER, "?", match["first"]))
        elif kind == "block":
            position = _end_of_comment(script, position, rules)
            current.add(" ")
        elif kind in ("dollar", "unclosed"):
            closing = script.find(text, position) if kind == "dollar" else -1
            position = len(script) if closing < 0 else closing + len(text)
            current.add(script[match.start() : position])
        elif kind == "meta":
            command, _, arguments = text.strip().partition(" ")
            if command.startswith("\\g") or not rules.like_postgres:
                # \gexec runs the statement's result.
                yield "CALL" if command == "\\gexec" else "".join(current.pieces)
                current = _Statement(rules)
            elif command == "\\if":
                position = _end_of_branches(script, position)
                yield "CALL"
            elif command in _PSQL:
                name = re.sub(r".*dbname='(.*)'.*", r"\1", arguments).strip('" ')
                yield _PSQL[command].format(arguments, name.partition(" ")[0])
        elif (kind == "end" and not (text == ";" and current.goes_on())) or (kind == "verb" and current.ends_at_verb()):
            yield "".join(current.pieces)
            if _COPY_IN.match("".join(current.pieces)) and (data := _END_OF_DATA.search(script, position)):
                position = data.end()
            current = _Statement(rules)
            current.add(text if kind == "verb" else "")
        else:
            current.add(text)
            if kind == "word":
                current.count(text)
    yield "".join(current.pieces) + script[position:]


def _end_of_branches(script: str, position: int) -> int:
    depth = 1
    for edge in _BRANCH_EDGE.finditer(script, position):
        depth += 1 if edge[1] == "if" else -1
        if not depth:
            return edge.end()
    return len(script)


def _end_of_comment(script: str, position: int, rules: Rules) -> int:
    depth = 1
    for edge in _COMMENT_EDGE.finditer(script, position):
        depth += -1 if edge[0] == "*/" else rules.dialect.tokenizer_class.NESTED_COMMENTS
        if not depth:
            return edge.end()
    return len(script)
