---
argument_specs:
  main:
    short_description: Put a backup's databases and secrets back
    description: >-
      It only loads the data. Deploy afterwards, as the playbook C(lineage.stack.restore) does.
    options:
      restore_airflow:
        type: str
        description: Path of Airflow's archive, C(peer) for the peer's newest copy, or C(peer:FILENAME).
      restore_marquez:
        type: str
        description: Path of Marquez's archive, C(peer) for the peer's newest copy, or C(peer:FILENAME).
      restore_on_host:
        type: bool
        default: false
        description: The archives are on the hosts that keep the secrets, and not on the controller.
      restore_identity_file:
        type: path
        description: File on the controller with the private key that opens encrypted archives. It may be under Vault.
      restore_confirm:
        type: bool
        default: false
        description: Overwrite a database that has data.
      restore_pause_dags:
        type: bool
        default: true
        description: Pause every DAG but the canary.
      restore_resend_events:
        type: bool
        default: true
        description: After a restore or a rollback of Marquez, send it the events since the dump again.
