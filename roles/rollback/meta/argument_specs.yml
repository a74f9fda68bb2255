---
argument_specs:
  main:
    short_description: Return to the release, configuration and dump from before the last upgrade
    options:
      rollback_component:
        type: str
        default: airflow
        choices: [airflow, marquez]
        description: Whose upgrade is undone.
      rollback_confirm:
        type: bool
        default: false
        description: Discard what the database has gained since the upgrade.
      rollback_pause_dags:
        type: bool
        default: true
        description: Pause every DAG but the canary, so that the discarded runs are not scheduled again.
