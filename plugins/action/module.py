"""Runs each module that meta/runtime.yml routes here, and has no action of its own."""

from __future__ import annotations

from ..plugin_utils.action import Action


class ActionModule(Action):
    pass
