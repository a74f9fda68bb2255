---
argument_specs:
  main:
    short_description: Switch lineage on for an Airflow that was already there
    description: >-
      It also runs the host's relays. With C(tasks_from=verify) it proves the lineage, and with C(tasks_from=remove)
      it undoes its changes.
    options:
      airflow_existing_virtualenv:
        type: str
        description: The folder on the host that holds C(bin/airflow). Needed while lineage is on.
      airflow_existing_home:
        type: str
        description: C(AIRFLOW_HOME). Defaults to that of the units.
      airflow_existing_units:
        type: list
        elements: str
        default: []
        description: Airflow's systemd services on this host. Needed while lineage is on.
      airflow_existing_replace_transport:
        type: bool
        default: false
        description: Lets C(airflow_lineage) take the place of a transport that this Airflow already sends with.
      airflow_existing_restart:
        type: bool
        default: true
        description: Set it to false to restart those units yourself.
