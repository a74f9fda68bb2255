"""The archive that an uninstall leaves behind."""

from typing import Any

from lineage_agent.base.answer import serve
from lineage_agent.upkeep.backup import take
from lineage_agent.upkeep.backup.job import Job


def main(job: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    parsed = Job(**job)
    if not parsed.database.tables():
        return {"changed": False, "path": None}
    parsed.database.check_client()
    return {"changed": True, "path": None if check_mode else str(take.store(parsed, "before-uninstall"))}


if __name__ == "__main__":
    serve(main)
