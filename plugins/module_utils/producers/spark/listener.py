"""Gives a Spark the OpenLineage listener, or takes it away."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...host.task import TaskError
from .. import properties, trust_store
from ..accounts import group_id
from ..additions import Additions, File, Wanted, digest, owners_text
from . import jar
from .installation import Spark

PREFIX = "spark.openlineage."
_LISTENERS = "spark.extraListeners"
# Spark puts the first before the second, and a job that sets options of its own replaces only the second.
_JAVA_OPTIONS = ("spark.driver.defaultJavaOptions", "spark.driver.extraJavaOptions")


def reconcile(
    state: str, listener: dict[str, Any] | None, source: str | None, archive: str | None, check_mode: bool
) -> dict[str, Any]:
    additions = Additions("spark_lineage")
    if state == "absent" or listener is None:
        diffs = additions.apply(Wanted(), check_mode)
        return {"changed": bool(diffs), "diff": diffs}
    spark = Spark.find(listener["place"])
    plan = _Plan(spark, listener)
    plan.add_jar(additions, source, archive)
    plan.add_settings()
    try:
        diffs = additions.apply(plan.wanted, check_mode or state == "checked")
    except jar.UploadNeededError:
        return {"changed": False, "needs_archive": True}
    if state == "checked":
        return {"changed": False}
    return {"changed": bool(diffs), "diff": diffs, "warnings": plan.warnings}


class _Plan:
    def __init__(self, spark: Spark, listener: Mapping[str, Any]) -> None:
        self.wanted = Wanted()
        self.warnings: list[str] = []
        self._spark = spark
        self._listener = listener
        self._defaults = spark.conf / "spark-defaults.conf"
        self._own = properties.parse(owners_text(self._defaults))

    def add_jar(self, additions: Additions, source: str | None, upload: str | None) -> None:
        """It goes among Spark's own jars, since a job's --jars replaces spark.jars."""
        release, scala = {**self._listener["jar"], "file": source}, self._spark.scala
        path = self._spark.home / "jars" / jar.name(release, scala)
        foreign = [found for found in sorted(path.parent.glob("*openlineage-spark*.jar")) if not additions.owns(found)]
        if not foreign:
            self.wanted.files[path] = jar.file(release, scala, upload, self._listener["network"])
        for found in foreign:
            if digest(found.read_bytes()) != jar.checksum(release, scala):
                raise TaskError(
                    f"{found} is another listener than {path.name}, and two would clash. "
                    "Remove it, or give its version and checksum in spark_lineage."
                )

    def add_settings(self) -> None:
        listeners = properties.items(self._own.get(_LISTENERS, ""))
        settings = dict(self._listener["settings"])
        if self._listener["secret"]:
            self._add_transport_file()
        else:
            settings |= dict(_flat(f"{PREFIX}transport", self._listener["transport"]))
        if replaced := [key for key, value in settings.items() if self._own.get(key, value).strip() != value]:
            self.warnings.append(f"{self._defaults} sets {', '.join(replaced)}. The values of spark_lineage win.")
        settings[_LISTENERS] = ",".join(dict.fromkeys([*listeners, jar.CLASS]))
        if self._listener["ca_certs"]:
            settings |= self._add_trust_store()
        self.wanted.blocks[self._defaults] = properties.render(settings)

    def _add_transport_file(self) -> None:
        """Whatever is in Spark's configuration shows in its UI, its event logs and the statement SET."""
        if clash := next((key for key in self._own if key.startswith(f"{PREFIX}transport.")), None):
            raise TaskError(f"{self._defaults} sets {clash}, which could send the token elsewhere. Remove that line.")
        name = self._listener["group"]
        group = group_id(name, "spark_lineage.group") if name else self._spark.account.gid
        path = self._spark.conf / "lineage-stack-openlineage.yml"
        if group == 0 and not name:
            self.warnings.append(f"Only root can read {path}, so others' jobs send nothing. Set spark_lineage.group.")
        text = json.dumps({"transport": self._listener["transport"]}, indent=2, ensure_ascii=False)
        self.wanted.files[path] = File.text(f"{text}\n", group)
        self.wanted.blocks[self._spark.conf / "spark-env.sh"] = f"export OPENLINEAGE_CONFIG={shlex.quote(str(path))}\n"

    def _add_trust_store(self) -> dict[str, str]:
        own = {key: self._own.get(key, "").strip() for key in _JAVA_OPTIONS}
        try:
            options = shlex.split(" ".join(own.values()))
        except ValueError as error:
            raise TaskError(f"The driver's Java options in {self._defaults} cannot be read: {error}.") from error
        java = trust_store.java_home(self._listener["java_home"] or self._spark.java_home(), "spark_lineage")
        path = self._spark.conf / trust_store.NAME
        self.wanted.files[path] = trust_store.extended(java, options, self._listener["ca_certs"], self._spark.account)
        key = _JAVA_OPTIONS[f"{trust_store.OPTION}=" in own[_JAVA_OPTIONS[1]]]
        return {key: f"{own[key]} {_java_word(path)}".lstrip()}


def _java_word(path: Path) -> str:
    word = f"{trust_store.OPTION}={os.fspath(path)}"
    return word if shlex.quote(word) == word else json.dumps(word, ensure_ascii=False)


def _flat(prefix: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flat(f"{prefix}.{key}", item)
    else:
        yield prefix, str(value)
