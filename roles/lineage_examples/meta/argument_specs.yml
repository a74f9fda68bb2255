---
argument_specs:
  main:
    short_description: Fill the examples' warehouse, and run the example DAGs
    options:
      lineage_examples_enabled:
        type: bool
        default: false
        description: Deploy the example DAGs and their warehouse. Switching it off removes the DAGs and keeps the data.
      lineage_examples_database:
        type: dict
        default: {}
        description: The warehouse, on Airflow's PostgreSQL server. On an external server, create it and its login first.
        options:
          name: {type: str, default: shop, description: Name of the database.}
          user: {type: str, default: shop, description: Login that owns the database.}
          password: {type: str, no_log: true, description: Generated unless the server is external.}
      lineage_examples_run:
        type: bool
        default: false
        description: Unpause each example, run it once and wait for it. It runs again when the examples change.
      lineage_examples_scheduled:
        type: bool
        default: true
        description: Leave the examples that have a schedule unpaused after that run.
      lineage_examples_timeout:
        type: int
        default: 600
        description: Seconds that the play waits for the runs.
