"""The engines that engine_verify proves, one line each: Ansible ships only the files that are imported by name.

An engine's `canary.run(deadline, **options)` runs a tiny job, and returns the `Canary` that describes it.
"""

from .spark import canary as spark  # noqa: F401
from .trino import canary as trino  # noqa: F401
