"""The options of modules that may stop a unit which runs Airflow's tasks."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  drain_timeout:
    description: Seconds to wait for Airflow's running tasks. Then the module fails, and they run on.
    type: int
    default: 3600
  kill_tasks:
    description: Kill the tasks that outlast O(drain_timeout) instead.
    type: bool
    default: false
"""
