---
argument_specs:
  main:
    short_description: Watch hosts, lineage and tables from timers, and alert
    options:
      lineage_monitor_enabled:
        type: bool
        description: Unset, it is on for Airflow's and Marquez's hosts, and for others that have checks. False removes it.
      lineage_monitor_every_minutes:
        type: int
        default: 240
        description: How often Marquez's jobs and datasets are read, the whole audit is made, and the canary runs.
      lineage_monitor_updated_hours:
        type: int
        default: 24
        description: The window in which some job and some dataset must be updated.
      lineage_monitor_stale_hours:
        type: int
        default: 48
        description: Warn of each dataset that was not updated for this long.
      lineage_monitor_ignore:
        type: list
        elements: str
        default: []
        description: DAGs, jobs and datasets that are not audited, and count neither as updated nor as stale, as patterns of C(namespace/name).
      lineage_monitor_canary:
        type: bool
        default: true
        description: Run the canary DAG, and read it back from Marquez.
      lineage_monitor_canary_timeout:
        type: int
        default: 600
        description: Seconds for the canary to run and to arrive.
      lineage_monitor_patience_seconds:
        type: int
        default: 60
        description: How long the scheduler, Marquez, a relay, the reconciler or the store may fail before that counts. At most 180.
      lineage_monitor_disk:
        type: dict
        default: {}
        description: Limits for space and inodes.
        options:
          warning_percent: {type: int, default: 85, description: Warn from here.}
          critical_percent: {type: int, default: 95, description: Critical from here.}
          paths: {type: list, elements: str, default: [], description: Folders to watch beside the stack's own.}
      lineage_monitor_certificate_days:
        type: int
        default: 21
        description: Warn this many days before a certificate expires. The last three are critical.
      lineage_monitor_backup_hours:
        type: int
        default: 26
        description: The age at which the last backup is overdue.
      lineage_monitor_deadman_url:
        type: str
        no_log: true
        description: Gets a GET every five minutes. Of hosts with the same URL, only the first calls it.
      lineage_monitor_deadman_allow_http:
        type: bool
        default: false
        description: Call that URL over plain HTTP, beyond loopback.
      lineage_monitor_keep_days:
        type: int
        default: 30
        description: How long results are kept.
      lineage_monitor_metrics_dir:
        type: str
        default: /var/lib/prometheus/node-exporter
        description: The node exporter's textfile folder. Metrics are written if it exists.
      lineage_monitor_duckdb:
        type: bool
        default: false
        description: Install DuckDB for C(lineage-agent) even if no declared check needs it.
      lineage_alerts:
        type: dict
        default: {}
        description: Where alerts go, beside the log. Without a channel, C(airflow_smtp) mails C(airflow_admin.email).
        options:
          webhook:
            type: dict
            description: Gets every alert.
            options:
              url: {type: str, required: true, no_log: true, description: Its URL.}
              format: {type: str, choices: [json, slack], description: "C(slack) for hooks.slack.com, else C(json)."}
              allow_http: {type: bool, default: false, description: "Call it over plain HTTP, beyond loopback."}
              ca_cert: {type: path, description: A private CA.}
          email:
            type: dict
            description: Gets critical alerts and their ends.
            options:
              host: {type: str, required: true, description: The mail server.}
              port: {type: int, description: "587, 465 or 25, by C(security)."}
              security: {type: str, default: starttls, choices: [starttls, tls, none], description: How to secure it.}
              sender: {type: str, required: true, description: The From address.}
              to: {type: list, elements: str, required: true, description: The recipients.}
              user: {type: str, description: Login.}
              password: {type: str, no_log: true, description: Password.}
              allow_plaintext:
                type: bool
                default: false
                description: Send the login with C(security) none, beyond loopback.
              ca_cert: {type: path, description: A private CA.}
      lineage_datasets:
        type: list
        elements: dict
        default: []
        description: Tags, owners and descriptions of datasets and columns. One list serves the whole stack.
        options:
          name:
            type: str
            required: true
            description: A unique ending such as C(raw.users) or C(raw.users.email), or a pattern such as C(raw.*).
          tags: {type: list, elements: str, default: [], description: A column's tags follow its values downstream.}
          owners: {type: list, elements: str, default: [], description: Teams or people.}
          description: {type: str, description: Marquez shows it in place of the producer's.}
      lineage_tags:
        type: list
        elements: dict
        default: []
        description: How the tags of C(lineage_datasets) spread, and where they must not. A tag needs no entry.
        options:
          name: {type: str, required: true, description: The tag.}
          description: {type: str, description: Marquez shows it with the tag.}
          follows:
            type: bool
            description: By default it follows from a column, and from a dataset only if it has C(forbidden_in).
          stops: {type: list, elements: str, default: [], description: "Columns or datasets that do not inherit it."}
          stops_at_masking:
            type: bool
            default: false
            description: Whether it also stops at a column that its producer reports as masked, such as Spark's hashes.
          forbidden_in: {type: list, elements: str, default: [], description: Datasets or columns that must not have it.}
          allowed_in: {type: list, elements: str, default: [], description: The exceptions to C(forbidden_in).}
          severity:
            type: str
            choices: [warning, critical]
            default: critical
            description: Of the alert for a broken rule.
      lineage_checks:
        type: list
        elements: dict
        default: []
        description: Checks of tables in PostgreSQL and DuckDB.
        options:
          name: {type: str, required: true, description: "Names its timer, its results and its alerts."}
          kind:
            type: str
            required: true
            choices: [freshness, volume, schema-drift, distribution]
            description: What is checked.
          database:
            type: dict
            required: true
            description: One of C(host), C(connection), C(url_file) and C(path).
            options:
              host: {type: str, description: A PostgreSQL server.}
              port: {type: int, description: Defaults to 5432.}
              name: {type: str, description: Its database.}
              user: {type: str, description: A login that can read the table.}
              password: {type: str, no_log: true, description: Its password.}
              password_file: {type: str, description: A file on the host that holds the password.}
              sslmode:
                type: str
                choices: [disable, prefer, require, verify-ca, verify-full]
                description: Defaults to C(verify-full), and to C(prefer) on loopback without C(ca_cert).
              ca_cert: {type: path, description: A private CA.}
              connection: {type: str, description: The id of a C(postgres) entry in C(airflow_connections).}
              url_file: {type: str, description: "A file on the host that holds a C(postgresql://) URL."}
              path: {type: str, description: A DuckDB file on the host.}
          schema: {type: str, description: The table's schema.}
          table: {type: str, required: true, description: "A table or view, such as C(orders) or C(raw.orders)."}
          column: {type: str, description: For freshness and distribution. For volume it is optional.}
          every_minutes: {type: int, description: "The timer's interval: 60 by default, and 0 for no timer."}
          at: {type: str, description: 'Times of day instead, such as C("06:00 18:00"), in the host''s zone.'}
          host: {type: str, description: The one inventory host that has this check.}
          severity: {type: str, choices: [warning, critical], description: Defaults to C(critical).}
          timeout_seconds: {type: int, description: For each query. Defaults to 60.}
          sla_minutes: {type: int, description: "Freshness: the greatest age of the newest row."}
          timezone: {type: str, description: "The zone of times without one. Defaults to the database's."}
          ignore_future: {type: bool, description: "Freshness: leave out rows from the future."}
          tolerance_percent: {type: raw, description: "Volume: the distance allowed from the average. Defaults to 50."}
          periods: {type: int, description: "Volume: the counts in the average. Defaults to 7."}
          min_periods: {type: int, description: "Volume: the counts that it needs. Defaults to 3."}
          window_minutes: {type: int, description: "Volume with a column: one period. Defaults to 1440."}
          max_null_percent: {type: raw, description: "Distribution: NULLs allowed. Defaults to 5."}
          max_top_percent: {type: raw, description: "Distribution: the commonest value's share. Defaults to 100."}
