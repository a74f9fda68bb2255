---
argument_specs:
  main:
    short_description: Install the lineage-agent command in an environment of its own
    options: {}
