"""Takes options out of dbt's command line."""

from collections.abc import Sequence


def take(words: Sequence[str], option: str) -> tuple[list[str], str | None]:
    """The words without `--option VALUE` and `--option=VALUE`, and its last value."""
    rest: list[str] = []
    found, left = None, iter(words)
    for word in left:
        if word.startswith(f"{option}="):
            found = word.partition("=")[2]
        elif word == option and (value := next(left, None)) is not None:
            found = value
        else:
            rest.append(word)
    return rest, found


def without_wrappers(words: Sequence[str]) -> list[str]:
    """Without the options that only OpenLineage's own dbt-ol knows."""
    return [word for word in take(words, "--openlineage-dbt-job-name")[0] if word != "--consume-structured-logs"]
