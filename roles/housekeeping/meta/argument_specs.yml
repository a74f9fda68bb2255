---
argument_specs:
  main:
    short_description: Bound logs, releases and history, and close the runs that Marquez reopened
    options:
      housekeeping_log_days:
        type: int
        default: 30
        description: Delete Airflow's log files that were last written this many days ago.
      housekeeping_keep_releases:
        type: int
        default: 3
        description: How many of the newest releases of each kind stay, even if nothing uses them.
      housekeeping_metadata_days:
        type: int
        description: Delete Airflow's runs and other history after this many days. Unset, nothing is deleted.
      housekeeping_schedule:
        type: str
        default: "03:30"
        description: Time of day, as C(HH:MM) in the host's zone. Each host adds up to half an hour.
      housekeeping_close_runs:
        type: bool
        default: true
        description: Every minute, close the finished runs that Marquez shows as RUNNING.
