---
argument_specs:
  main:
    short_description: Run the canary DAG, and read that run back from the backend
    description: >-
      It proves an Airflow that the role C(airflow) has installed, and prints the verdict. Run it on one host, which
      may be any of the stack.
    options:
      lineage_verify_enabled:
        type: bool
        default: true
        description: Set it to false to run no proof. Otherwise a play fails where lineage is on and cannot be proven.
      lineage_verify_timeout:
        type: int
        default: 300
        description: Seconds that the whole proof may take.
      lineage_verify_event_timeout:
        type: int
        default: 30
        description: Seconds that events may take to arrive once the run has ended.
      lineage_verify_dags:
        type: list
        elements: dict
        default: []
        description: Lineage tests for your DAGs. What a test leaves out is not checked.
        options:
          dag_id:
            type: str
            required: true
            description: The DAG whose latest successful run is checked.
          inputs:
            type: list
            description: Exactly the datasets that its tasks read, each a name or a C(namespace) and a C(name).
          outputs:
            type: list
            description: Exactly the datasets that its tasks write.
          columns:
            type: dict
            description: Maps an output's C(table.column) to exactly the C(table.column) names that it is made from.
          tasks:
            type: dict
            description: Maps a task id to that task's own C(inputs), C(outputs) and C(columns).
          trigger:
            type: bool
            default: false
            description: Start a new run in every C(lineage.stack.site) and C(lineage.stack.verify), with all its effects, and check that.
          conf:
            type: dict
            description: The configuration of the triggered run.
      lineage_verify_survey_timeout:
        type: int
        default: 60
        description: Seconds that verify.yml may search the other DAGs for tasks that report no dataset. 0 is off.
      lineage_audit_hours:
        type: int
        default: 24
        description: The period over which verify.yml and the monitor compare Airflow's runs with Marquez. At most 744. 0 is off.
      lineage_verify_not_twins:
        type: list
        elements: str
        default: []
        description: Namespaces and dataset names that C(lineage.stack.verify) leaves out when it looks for duplicate datasets.
