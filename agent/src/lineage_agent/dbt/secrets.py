"""Hides the secrets that only dbt's process knows. Airflow hides its own later."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from lineage_agent.base.masking import mask_text, secrets_in
from lineage_agent.tracing.dbt_report import Report

# Anything shorter is in most texts by chance.
_SHORTEST = 4


def masker(config: Any = None) -> Callable[[str], str]:
    environment = {name: value for name, value in os.environ.items() if name not in ("PWD", "OLDPWD")}
    found = {value for name, value in environment.items() if name.startswith("DBT_ENV_SECRET")}
    found.update(secrets_in(environment))
    if config:
        found.update(secrets_in([vars(config.credentials), config.cli_vars, config.vars.to_dict()]))
    return partial(mask_text, secrets=[secret for secret in found if len(secret) >= _SHORTEST])


def masked(report: Report, config: Any) -> Report:
    hide = masker(config)

    def mask(text: str | None) -> str | None:
        return text and hide(text)

    jobs = [
        job._replace(error=mask(job.error), sql=mask(job.sql), description=mask(job.description)) for job in report.jobs
    ]
    return report._replace(jobs=jobs, faults=list(map(hide, report.faults)))
