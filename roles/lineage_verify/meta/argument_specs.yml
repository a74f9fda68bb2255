---
argument_specs:
  main:
    short_description: Run the canary DAG, and read that run back from the backend
    options:
      lineage_verify_timeout:
        type: int
        default: 300
        description: Seconds that the whole proof may take.
      lineage_verify_event_timeout:
        type: int
        default: 30
        description: Seconds that events may take to arrive once the run has ended.
