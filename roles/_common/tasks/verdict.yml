---
- name: Everything that was checked is in order
  lineage.stack.verdict:
  run_once: true  # noqa: run-once[task]
