---
argument_specs:
  main:
    short_description: Say what the inventory's DAGs and dbt projects would do to the lineage
    description: It stages them beside the live ones, and fails on a break. The role C(airflow) reads the same variables.
    options:
      lineage_plan:
        type: str
        default: show
        choices: [show, enforce, skip]
        description: What a deployment does with the plan of changed DAGs. C(enforce) refuses a break.
      lineage_plan_accept:
        type: list
        elements: str
        default: []
        description: The breaks that may go live, by the names that a refusal prints.
      lineage_plan_markdown:
        type: str
        description: A file on the controller for the plan as Markdown. A relative path starts at the current folder.
