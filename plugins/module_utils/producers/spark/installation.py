"""Finds a Spark that someone else installed."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...host.task import TaskError
from ..accounts import Account

_USUAL = ("/opt/spark", "/usr/lib/spark", "/usr/local/spark")
_CORE = re.compile(r"spark-core_(2\.\d+)-((\d+)\..*)\.jar")


@dataclass(frozen=True)
class Spark:
    home: Path
    conf: Path
    version: str
    scala: str
    account: Account

    @classmethod
    def find(cls, place: Mapping[str, Any]) -> Spark:
        home = Path(place["home"]).resolve() if place["home"] else _search()
        cores = _cores(home)
        if len(cores) != 1:
            raise TaskError(
                f"{home}/jars has {len(cores) or 'no'} spark-core jars. Set spark_lineage.home to the folder "
                "that holds one Spark's bin and jars. For a PySpark from pip, that is site-packages/pyspark."
            )
        scala, version, major = cores[0].groups()
        if int(major) < 3 or scala not in ("2.12", "2.13"):
            raise TaskError(
                f"{home} is Spark {version} with Scala {scala}. The listener needs Spark 3 or newer, "
                "with Scala 2.12 or 2.13."
            )
        if place["conf_dir"] and not Path(place["conf_dir"]).is_dir():
            raise TaskError(f"spark_lineage.conf_dir is {place['conf_dir']}, which is no folder on this host.")
        conf = Path(place["conf_dir"] or os.environ.get("SPARK_CONF_DIR") or home / "conf").resolve()
        account = Account.named(place["user"], "spark_lineage.user") if place["user"] else Account.owning(home)
        return cls(home, conf, version, scala, account)

    def java_home(self) -> str | None:
        """The JAVA_HOME that Spark's launcher would use."""
        script = '[ ! -f "$0" ] || . "$0" >/dev/null; printf %s "$JAVA_HOME"'
        env = {"SPARK_HOME": str(self.home), "SPARK_CONF_DIR": str(self.conf)}
        return self.account.run(["bash", "-c", script, self.conf / "spark-env.sh"], None, env).stdout or None


def _cores(home: Path) -> list[re.Match[str]]:
    return [match for path in home.glob("jars/spark-core_*") if (match := _CORE.fullmatch(path.name))]


def _candidates() -> Iterator[Path]:
    yield from map(Path, filter(None, [os.environ.get("SPARK_HOME"), *_USUAL]))
    if launcher := shutil.which("spark-submit"):
        prefix = Path(launcher).resolve().parents[1]
        yield prefix
        yield from prefix.glob("lib/python3*/*-packages/pyspark")


def _search() -> Path:
    homes = list(dict.fromkeys(path.resolve() for path in _candidates() if _cores(path)))
    if len(homes) > 1:
        raise TaskError(f"This host has Spark in {' and '.join(map(str, homes))}. Choose one as spark_lineage.home.")
    if not homes:
        raise TaskError(
            f"No Spark is in {', '.join(_USUAL)} or on the PATH. Set spark_lineage.home, "
            "or take the host out of the group spark: this collection does not install Spark."
        )
    return homes[0]
