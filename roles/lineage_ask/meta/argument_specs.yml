---
argument_specs:
  main:
    short_description: Ask the graph about a dataset or a column
    options:
      lineage_impact:
        type: str
        description: Show all that is downstream of this dataset or column.
      lineage_origin:
        type: str
        description: Show all that is upstream of this dataset or column.
      lineage_why:
        type: str
        description: Show why this dataset or column is stale or wrong.
      lineage_ask_at:
        type: str
        description: Answer for the graph as it was then, such as C(2026-03-01T06:00).
      lineage_ask_format:
        type: str
        choices: [tree, json, mermaid]
        default: tree
        description: How the answer is printed.
