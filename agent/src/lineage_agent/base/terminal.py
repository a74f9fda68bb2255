"""Others' text on a terminal."""


def printable(line: str) -> str:
    """A name from an event or a database must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in line)
