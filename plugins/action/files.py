"""Renders the templates of a list of files, for the module of the same name to write."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.template import trust_as_template

_OVERRIDES = ("content", "state", "target", "keep")


class ActionModule(ActionBase):
    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        files = [file for entry in self._task.args["files"] for file in self._expand(dict(entry), task_vars)]
        try:
            return dict(self._execute_module(module_args={"files": files}, task_vars=task_vars))
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)  # type: ignore[no-untyped-call]

    def _expand(self, entry: dict[str, Any], task_vars: dict[str, Any]) -> Iterator[dict[str, Any]]:
        repeated, template = "each" in entry, entry.pop("template", None)
        for item in entry.pop("each", [{}]) if entry.pop("if", True) else []:
            if not item.get("if", True):
                continue
            file = entry | {key: item[key] for key in _OVERRIDES if key in item}
            if repeated:
                file["path"] = entry["path"].format_map(item)
            if template:
                source = trust_as_template(
                    self._loader.get_text_file_contents(self._find_needle("templates", template))  # type: ignore[no-untyped-call]
                )
                templar = self._templar.copy_with_new_env(available_variables=task_vars | {"item": item})
                file["content"] = templar.template(source, escape_backslashes=False) or ""
            yield file
