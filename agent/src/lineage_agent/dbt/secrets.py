"""Hides the secrets that only dbt's process knows. Airflow hides its own later."""

import os
from typing import Any

from lineage_agent.base.masking import mask_text, secrets_in
from lineage_agent.tracing.dbt_report import Report

# Anything shorter is in most texts by chance.
_SHORTEST = 4


def masked(report: Report, config: Any) -> Report:
    environment = {name: value for name, value in os.environ.items() if name not in ("PWD", "OLDPWD")}
    found = {value for name, value in environment.items() if name.startswith("DBT_ENV_SECRET")}
    found.update(secrets_in([environment, vars(config.credentials), config.cli_vars, config.vars.to_dict()]))
    secrets = [secret for secret in found if len(secret) >= _SHORTEST]

    def mask(text: str | None) -> str | None:
        return text and mask_text(text, secrets)

    jobs = [
        job._replace(error=mask(job.error), sql=mask(job.sql), description=mask(job.description)) for job in report.jobs
    ]
    return report._replace(jobs=jobs, faults=[mask_text(fault, secrets) for fault in report.faults])
