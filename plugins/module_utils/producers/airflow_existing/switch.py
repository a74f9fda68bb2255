"""Switches lineage on and off for an Airflow that was already there."""

from __future__ import annotations

import os
import pwd
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...host import accounts, files
from ...host.paths import STATE
from ...host.task import TaskError, locked
from . import additions, leftovers, owners, reconciler, restart, virtualenv
from .installation import CANARY, Installation
from .record import Record
from .session import SPOOL_GROUP, session


def reconcile(
    state: str,
    airflow: dict[str, Any],
    provider: dict[str, Any],
    canary: str,
    run_as_users: list[str],
    unused: list[str],
    check_mode: bool,
    **restarts: Any,
) -> dict[str, Any]:
    with locked(STATE) if STATE.is_dir() and not check_mode else nullcontext():
        switch = Switch(Record.load(), **restarts, check_mode=check_mode)
        if state == "absent":
            switch.off(unused)
        else:
            found = Installation(airflow)
            _refuse(found, switch.record, run_as_users)
            if state == "present":
                switch.on(found, provider, canary, run_as_users)
    diffs = switch.diffs + ([{"prepared": "\n".join(switch.done)}] if switch.done else [])
    return {"changed": bool(diffs), "diff": diffs, "warnings": switch.warnings, "restart_pending": switch.pending}


def _refuse(airflow: Installation, record: Record, run_as_users: list[str]) -> None:
    problems = airflow.problems(record)
    for user in run_as_users:
        try:
            pwd.getpwnam(user)
        except KeyError:
            problems.append(f"airflow_run_as_users names {user}, and that account does not exist.")
    if problems:
        raise TaskError("Airflow was not changed, because:\n" + "\n".join(f"- {problem}" for problem in problems))


@dataclass
class Switch:
    record: Record
    restart: bool
    drain_timeout: int
    kill_tasks: bool
    check_mode: bool
    done: list[str] = field(default_factory=list)
    diffs: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)
    _changing: list[str] = field(default_factory=list)

    def on(self, airflow: Installation, provider: dict[str, Any], canary: str, run_as_users: list[str]) -> None:
        record = self.record
        record.airflow, record.spools = airflow.options, sorted({*record.spools, *provider["spools"]})
        settings = additions.settings(airflow, provider)
        drop_ins = [additions.drop_in(config, provider) for config in airflow.configs]
        canaries = [{"path": str(path), "content": canary} for path in airflow.canaries()]
        using = additions.units_of(record.files)
        lacks_provider = airflow.virtualenv.lacks_provider(record)
        if lacks_provider or self._differ(settings + drop_ins):
            if lacks_provider or self._differ(settings):
                self._will_change(using)
            try:
                self._prepare(airflow, provider, lacks_provider)
            except TaskError:
                if not (using or record.stale or self.check_mode):  # no unit has read any of it
                    self._take_out()
                raise
        self._set_members(run_as_users)
        service = reconciler.unit_files(airflow)
        changed = self._differ(settings + service)
        self.diffs += files.reconcile([reconciler.NOTES], self.check_mode)["diff"]
        self._write(canaries + service)
        wanted = [item["path"] for item in (*settings, *drop_ins, *canaries, *service)]
        surplus = [path for path in record.files if path not in wanted]
        self._will_change(additions.units_of(self._differ(drop_ins) + surplus))
        self._write(drop_ins)
        self._delete(surplus)
        self.done += reconciler.run(changed, self.check_mode)
        try:
            self._restart()
        except restart.NotBackError as error:
            self._delete([additions.drop_in_path(error.unit)])
            restart.revive(error.unit)
            raise TaskError(f"{error}\nIt was started again without the lineage settings.") from error
        if airflow.main.is_on("selective_enable"):
            self.warnings.append("[openlineage] selective_enable is set, so only DAGs that call enable_lineage emit.")

    def _prepare(self, airflow: Installation, provider: dict[str, Any], lacks_provider: bool) -> None:
        if lacks_provider and self.check_mode:
            self.done.append(f"install the newest {virtualenv.PROVIDER} that fits {airflow.virtualenv.path}")
        elif lacks_provider:
            self.done += [
                f"install {name}" for name in airflow.virtualenv.add_provider(self.record, provider["network"])
            ]
        self._write(additions.settings(airflow, provider))  # they depend on the provider's version
        if not self.check_mode:
            with session(airflow) as ask:
                try:
                    ask("transport")
                except TaskError as error:
                    raise TaskError(
                        f"The provider does not load in this Airflow, so no unit restarted. {error}"
                    ) from error

    def off(self, unused: list[str]) -> None:
        record = self.record
        canaries = [path for path in record.files if path.endswith(f"/{CANARY}.py")]
        drop_ins = [additions.drop_in_path(name) for name in additions.units_of(record.files)]
        self._will_change(additions.units_of(drop_ins))
        self._delete(drop_ins + canaries)
        self._restart()
        # Until its restart, a unit goes on loading the provider and writing to the spool.
        if self.pending:
            return
        self.done += reconciler.remove(self.check_mode)
        if record.airflow and not self.check_mode:
            self._clean_database()
        self._take_out()
        staying: list[str] = []
        if "relays" in unused:
            removed, staying = leftovers.remove_relays(self.check_mode)
            self.done += removed
            self.warnings += staying
        if not (staying or self.check_mode):
            Record().save()
        if "agent" in unused and not staying:
            self.done += leftovers.remove_agent(self.check_mode)

    def _clean_database(self) -> None:
        try:
            airflow = Installation(self.record.airflow)
            if airflow.may_schedule:
                with session(airflow) as ask:
                    ask("forget", CANARY)
            if reconciler.UNIT_FILE in self.record.files:
                with session(airflow, program="reconciling.leaving") as ask:
                    ask("leave")
        except TaskError as error:
            self.warnings.append(
                "The canary's history and the tables lineage_stack_runs and lineage_stack_hosts may remain. "
                f"Drop those, and run: airflow dags delete {CANARY}. {error}"
            )

    def _take_out(self) -> None:
        record = self.record
        keep = virtualenv.still_needed(record)
        if keep:
            self.warnings.append(f"{', '.join(keep)} stay, since they were upgraded or other packages now need them.")
        self.done += [f"uninstall {name}=={p['version']}" for name, p in record.packages.items() if name not in keep]
        self._set_members([])
        self._delete(list(record.files))
        if not self.check_mode:
            virtualenv.remove_packages(record, keep)
            record.airflow, record.folders = {}, []
            record.save()

    def _differ(self, items: list[dict[str, Any]]) -> list[str]:
        return [path for item in items for path in self._reconcile(item, check_mode=True)["paths"]]

    @staticmethod
    def _reconcile(item: dict[str, Any], check_mode: bool) -> dict[str, Any]:
        with owners.owner_of(Path(item["path"]).parent):
            return files.reconcile([item], check_mode)

    def _write(self, items: list[dict[str, Any]]) -> None:
        if not self.check_mode:
            self.record.files = sorted({*self.record.files, *(item["path"] for item in items)})
            self.record.note_folders([Path(item["path"]) for item in items])
            self.record.save()
        for item in items:
            self.diffs += self._reconcile(item, self.check_mode)["diff"]

    def _delete(self, paths: list[str]) -> None:
        self.done += [f"remove {path}" for path in paths if os.path.lexists(path)]
        self.record.files = [path for path in self.record.files if path not in paths]
        if paths and not self.check_mode:
            owners.delete(paths)
            self.record.save()

    def _set_members(self, users: list[str]) -> None:
        """sudo drops the group that the drop-in gives, so the accounts of run_as_user are members themselves."""
        members = accounts.members(SPOOL_GROUP)
        changes = {user: "add" for user in users if user not in members}
        changes |= {user: "delete" for user in self.record.members if user in members and user not in users}
        for user, action in changes.items():
            self.done.append(f"{action} the member {user} of {SPOOL_GROUP}")
            if not self.check_mode:
                self.record.members = sorted({*self.record.members, user})
                self.record.save()
                accounts.change_member(action, user, SPOOL_GROUP)
        self.record.members = [user for user in self.record.members if user in users]

    def _will_change(self, units: list[str]) -> None:
        self._changing += units
        if not self.check_mode:
            restart.will_change(self.record, units)

    def _restart(self) -> None:
        if self.check_mode:
            names = restart.pending(self.record, self._changing)
            restarted, self.pending = (names, []) if self.restart else ([], names)
        else:
            restart.has_changed(self.record)
            restarted = restart.settle(self.record, self.restart, self.drain_timeout, self.kill_tasks)
            self.pending = restart.pending(self.record)
        self.done += [f"restart {name}" for name in restarted]
        if self.pending:
            self.warnings.append(
                f"airflow_existing_restart is false. Restart {', '.join(self.pending)}, then run this again."
            )
