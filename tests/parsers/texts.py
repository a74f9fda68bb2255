"""Seeded texts made of everything that some parser treats specially."""

import random

PIECES = [
    *"%$@/#\"'`\\;:=?&+*![]{}<>|~,^() \t\naZ0é日😀\x85\u2028\x1b\x7f",
    *("%%", "%(a)s", "%41", "%n", "${X}", "$X", "$(id)", "{{ 1 }}", "{% if %}", "{#", "\\n", "\\\n", "\n#", "\n[a]"),
    *(" ;", "://a:b@", "\r.", ": ", " #", "null", "0123", "1e3", "yes", "--"),
]


def texts(count, without=""):
    """Each piece alone, and ``count`` mixtures."""
    chance = random.Random(count)
    pieces = [piece for piece in PIECES if not set(piece) & set(without)]
    return pieces + ["".join(chance.choices(pieces, k=chance.randint(2, 8))) for _ in range(count)]


def values(count, without=""):
    """Texts that an inventory passes on as they are: it drops a last newline, and refuses what Airflow would expand."""
    return [text for text in texts(count, without) if not text.endswith("\n") and text != "~" and text[:2] != "~/"]
