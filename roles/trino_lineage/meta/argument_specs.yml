---
argument_specs:
  main:
    short_description: Register the OpenLineage listener on a Trino coordinator that is already there
    description: >-
      It also runs the host's relays. With C(tasks_from=verify) it proves the lineage, and with C(tasks_from=remove)
      it undoes its changes.
    options:
      trino_lineage:
        type: dict
        default: {}
        description: Where the lineage of Trino's queries goes, and where Trino is.
        options:
          enabled: {type: bool, default: true, description: False removes what the role added.}
          connection: {type: raw, description: "A name, a connection written inline, or a list of those."}
          namespace: {type: str, description: Namespace of the jobs. Defaults to C(stack_environment).}
          delivery:
            type: str
            default: relay
            choices: [relay, direct]
            description: C(direct) posts from Trino to the backend, and loses events in an outage.
          dataset_uri:
            type: str
            description: Namespace of the tables, as C(trino://host:port). Defaults to the address that Airflow uses.
          query_types:
            type: list
            elements: str
            default: [ALTER_TABLE_EXECUTE, DATA_DEFINITION, DELETE, INSERT, MERGE, UPDATE]
            description: The kinds of query that are reported.
          include_select: {type: bool, default: false, description: Report SELECT too.}
          join_catalogs:
            type: bool
            default: true
            description: Name the tables of PostgreSQL catalogs as Airflow and dbt name them in PostgreSQL.
          overrides: {type: dict, default: {}, description: More C(openlineage-event-listener.) settings.}
          restart: {type: bool, default: false, description: "Allow a restart, which ends the running queries."}
          restart_timeout: {type: int, default: 300, description: Seconds that Trino may take to come back.}
          unit: {type: str, default: trino.service, description: The systemd unit that runs Trino.}
          home: {type: str, description: The folder with Trino's C(lib) and C(plugin). Found from the running server.}
          config_dir: {type: str, description: The folder of config.properties. Found in the same way.}
          java_home: {type: str, description: "Trino's Java, if Trino is stopped and the PATH leads to another."}
          canary_schema:
            type: str
            description: A C(catalog.schema) where the proof may create and drop the table C(lineage_canary).
          client:
            type: dict
            default: {}
            description: How the role reaches Trino from its own host.
            options:
              url: {type: str, description: Defaults to Trino's HTTP port on loopback.}
              user: {type: str, default: lineage-verify, description: The user of the proof's query.}
              password: {type: str, no_log: true, description: That user's password.}
              token: {type: str, no_log: true, description: "A bearer token, in place of a password."}
              ca_cert: {type: path, description: PEM file of the CA of Trino's certificate.}
