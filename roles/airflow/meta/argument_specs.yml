---
argument_specs:
  main:
    short_description: Run Airflow with the OpenLineage provider under systemd
    description: >-
      It also runs the host's relays, and Airflow's PostgreSQL and Redis if the inventory puts them on this host.
      Without the group C(airflow), the hosts of the play are Airflow's. It sends to a Marquez that is in the group
      C(marquez), or to C(airflow_lineage.connection).
    options:
      airflow_version:
        type: str
        default: 3.3.2
        description: 3.3.2 or 2.11.2, or any version from 2.11 with C(airflow_lock_file). Unset, it is the installed one.
      airflow_lock_file:
        type: path
        description: A lock to use instead of the shipped one. C(lineage.stack.lock) writes it.
      airflow_executor:
        type: str
        description: C(local) or C(celery). Defaults to C(celery) when the group C(airflow_worker) has hosts.
      airflow_port:
        type: int
        default: 8080
        description: Loopback port of the webserver.
      airflow_url:
        type: str
        description: URL at which people open Airflow. Defaults to the first webserver's.
      airflow_execution_api_url:
        type: str
        description: URL at which tasks on other hosts reach Airflow 3, such as a load balancer's.
      airflow_config:
        type: dict
        default: {}
        description: Any airflow.cfg option, by section.
      airflow_env:
        type: dict
        default: {}
        description: Environment variables of every Airflow process.
      airflow_dags:
        type: dict
        default: {}
        description: Where the DAGs come from. They go live together, and only if all of them import.
        options:
          path: {type: path, description: A folder on the controller.}
          git: {type: str, description: URL of a repository.}
          version: {type: str, description: "Branch, tag or full commit id. Needed with C(git)."}
          subdir: {type: str, default: ., description: Folder of the DAGs or the project in the repository.}
          deploy_key: {type: str, no_log: true, description: Text of an SSH private key.}
          known_hosts: {type: str, description: The server's SSH host keys. Unset the first key seen is kept.}
          follow: {type: bool, default: false, description: Take each push to the branch C(version) without a play.}
          follow_seconds: {type: int, default: 60, description: Seconds between two looks for a push.}
          layout:
            type: str
            default: auto
            choices: [auto, dags, project]
            description: Whether the folder holds only DAGs, or a whole project as Astronomer lays it out.
      airflow_plugins:
        type: dict
        default: {}
        description: Airflow plugins.
        options:
          path: {type: path, description: A folder on the controller.}
      airflow_modules:
        type: dict
        default: {}
        description: Python modules that DAGs import.
        options:
          path: {type: path, description: A folder on the controller.}
      airflow_local_settings:
        type: dict
        default: {}
        description: airflow_local_settings.py and what it imports.
        options:
          path: {type: path, description: A folder on the controller.}
      airflow_packages:
        type: list
        elements: str
        default: []
        description: More Python requirements. They may move any pin of the lock file but Airflow's.
      airflow_requirements:
        type: str
        description: A requirements.txt on the controller, or in the DAGs' git repository. Defaults to a project's own.
      airflow_dbt:
        type: dict
        default: {}
        description: dbt, in an environment of its own. Tasks find C(dbt) and C(dbt-ol) on their PATH.
        options:
          packages:
            type: list
            elements: str
            default: []
            description: Its adapters, such as C(dbt-postgres), and any other requirements.
      airflow_system_packages:
        type: list
        elements: str
        default: []
        description: More system packages.
      airflow_database:
        type: dict
        default: {}
        description: The metadata database. With C(host) it is an external one.
        options:
          host: {type: str, description: Host of an external server.}
          port: {type: int, default: 5432, description: Port of an external server.}
          name: {type: str, default: airflow, description: Name of the database.}
          user: {type: str, default: airflow, description: Login that owns the database.}
          password: {type: str, no_log: true, description: Generated unless the server is external.}
          sslmode:
            type: str
            choices: [disable, prefer, require, verify-ca, verify-full]
            description: How to secure the connection to an external server. Unset, it is C(verify-full).
          ca_cert: {type: path, description: CA of an external server.}
          max_connections: {type: int, description: How many an external server allows Airflow. It decides about PgBouncer.}
          canary_name:
            type: str
            default: lineage_canary
            description: The canary's database. On an external server it is created if the login may do so.
      airflow_adopt:
        type: bool
        default: false
        description: Take over a filled metadata database, after a backup. Needs its C(airflow_fernet_key).
      airflow_fernet_key:
        type: str
        no_log: true
        description: Generated if unset. A new value encrypts the stored secrets again.
      airflow_admin:
        type: dict
        default: {}
        description: The first login.
        options:
          username: {type: str, default: admin, description: Its name.}
          password: {type: str, no_log: true, description: Generated if unset.}
          email: {type: str, description: Its address.}
      airflow_lineage:
        type: dict
        default: {}
        description: Where Airflow's lineage goes, and what it holds.
        options:
          enabled: {type: bool, default: true, description: Set it to false for a host or a group that emits nothing.}
          connection: {type: raw, description: "A name, a connection written inline, or a list of those."}
          namespace: {type: str, description: Namespace of the jobs. Defaults to C(stack_environment).}
          delivery:
            type: str
            default: relay
            choices: [relay, direct]
            description: C(direct) posts from each task, and loses events in an outage.
          console: {type: bool, default: false, description: Write each event to the log too.}
          file: {type: str, description: Append each event to this file on the host too.}
          source_code: {type: bool, default: false, description: Send the source code of Python and Bash tasks.}
          extractors: {type: list, elements: str, default: [], description: Import paths of custom extractors.}
          custom_run_facets: {type: list, elements: str, default: [], description: Import paths of facet functions.}
          disabled_operators: {type: list, elements: str, default: [], description: Import paths of silent operators.}
      airflow_writable_paths:
        type: list
        elements: str
        default: []
        description: More folders that DAGs may write to. Missing ones are created.
      airflow_unit_overrides:
        type: dict
        default: {}
        description: >-
          C([Service]) settings in systemd's own syntax, under C(all), C(webserver), C(scheduler),
          C(dag-processor), C(triggerer), C(worker) or C(lineage-runs).
      airflow_run_as_users:
        type: list
        elements: str
        default: []
        description: Existing accounts that tasks may name in C(run_as_user). This loosens the sandbox.
      airflow_worker_queues:
        type: list
        elements: str
        default: [default]
        description: Celery queues that this worker serves.
      airflow_worker_concurrency:
        type: int
        default: 8
        description: Tasks that this worker runs at once.
      airflow_drain_timeout:
        type: int
        default: 3600
        description: Seconds that a restart or a stop waits for running tasks. Then the play fails, and they run on.
      airflow_restart_batch:
        type: int
        default: 1
        description: Workers that restart at once. Other hosts restart one by one.
      airflow_users:
        type: list
        elements: dict
        default: []
        description: Logins. One that is removed here is deleted, as are connections, variables and pools.
        options:
          username: {type: str, required: true, description: Name of the login.}
          password: {type: str, no_log: true, description: Leave it out for company login.}
          roles: {type: list, elements: str, default: [Viewer], description: Names of roles that exist.}
          email: {type: str, description: Its address.}
          first_name: {type: str, description: Given name.}
          last_name: {type: str, description: Family name.}
      airflow_connections:
        type: list
        elements: dict
        default: []
        description: Airflow connections.
        options:
          id: {type: str, required: true, description: The connection's id.}
          type: {type: str, required: true, description: Such as C(postgres).}
          host: {type: str, description: Its host.}
          port: {type: int, description: Its port.}
          schema: {type: str, description: Its database or schema.}
          login: {type: str, description: Its user.}
          password: {type: str, no_log: true, description: Its password.}
          extra: {type: dict, description: Its extra fields.}
          description: {type: str, description: Shown in the UI.}
      airflow_variables:
        type: dict
        default: {}
        description: Airflow variables by name. A value that is not text is stored as JSON.
      airflow_pools:
        type: list
        elements: dict
        default: []
        description: Pools.
        options:
          name: {type: str, required: true, description: Name of the pool.}
          slots: {type: int, required: true, description: Its size. -1 is unlimited.}
          description: {type: str, description: Shown in the UI.}
          include_deferred: {type: bool, default: false, description: Deferred tasks take a slot.}
      airflow_prune:
        type: list
        elements: str
        default: []
        choices: [users, connections, variables, pools]
        description: Kinds of which everything that the inventory does not declare is deleted.
      airflow_ldap:
        type: dict
        description: Company login by LDAP.
        options:
          url: {type: str, required: true, description: C(ldaps://) or C(ldap://) URL of the server.}
          starttls: {type: bool, default: true, description: Secure an C(ldap://) connection.}
          ca_cert: {type: path, description: CA of the server.}
          search_base: {type: str, required: true, description: Where the users are.}
          search_filter: {type: str, description: Filter that users must match.}
          uid_field: {type: str, default: uid, description: Attribute that holds the login name.}
          bind_user: {type: str, required: true, description: DN that searches.}
          bind_password: {type: str, required: true, no_log: true, description: Its password.}
          default_role: {type: str, default: Public, description: Role that everyone gets.}
          roles: {type: dict, default: {}, description: Roles by the DN of a group in C(memberOf).}
      airflow_oidc:
        type: dict
        description: Company login by OpenID Connect.
        options:
          issuer: {type: str, required: true, description: URL of the issuer.}
          client_id: {type: str, required: true, description: Id of the client.}
          client_secret: {type: str, required: true, no_log: true, description: Its secret.}
          scope: {type: str, default: openid email profile, description: Scopes to ask for.}
          groups_claim: {type: str, default: groups, description: Claim that lists the user's groups.}
          default_role: {type: str, default: Public, description: Role that everyone gets.}
          roles: {type: dict, default: {}, description: Roles by group.}
      airflow_smtp:
        type: dict
        description: The mail server.
        options:
          host: {type: str, required: true, description: Its host.}
          port: {type: int, default: 587, description: Its port.}
          security: {type: str, default: starttls, choices: [starttls, tls, none], description: How to secure it.}
          user: {type: str, description: Login.}
          password: {type: str, no_log: true, description: Password.}
          allow_plaintext: {type: bool, default: false, description: "Send the login with C(security) none, beyond loopback."}
          sender: {type: str, required: true, description: The From address.}
      airflow_metrics:
        type: dict
        description: Where Airflow sends its metrics.
        options:
          type: {type: str, required: true, choices: [statsd, otel], description: The protocol.}
          host: {type: str, default: localhost, description: Host of the collector.}
          port: {type: int, description: Defaults to 8125 for StatsD and 4318 for OpenTelemetry.}
          prefix: {type: str, default: airflow, description: Prefix of the names.}
          tls: {type: bool, default: false, description: Use HTTPS for OpenTelemetry.}
      airflow_remote_logs:
        type: dict
        description: Task logs in S3. Without keys or a connection, the host's own AWS credentials are used.
        options:
          url: {type: str, required: true, description: C(s3://bucket) or C(s3://bucket/folder).}
          endpoint: {type: str, description: URL of a server other than AWS.}
          allow_plaintext: {type: bool, default: false, description: Allow an C(http://) endpoint beyond loopback.}
          region: {type: str, description: The bucket's region.}
          access_key: {type: str, no_log: true, description: Id of the access key.}
          secret_key: {type: str, no_log: true, description: Its secret.}
          connection: {type: str, description: "Id of an C(aws) connection, in place of endpoint, region and keys."}
      airflow_secrets_backend:
        type: dict
        description: Where Airflow looks for connections and variables first.
        options:
          type: {type: str, required: true, choices: [aws, vault], description: AWS Secrets Manager or Vault.}
          prefix: {type: str, default: airflow, description: Path above C(connections/) and C(variables/).}
          endpoint: {type: str, description: URL of the server. Vault needs it.}
          allow_plaintext: {type: bool, default: false, description: Allow an C(http://) endpoint beyond loopback.}
          region: {type: str, description: Region of the secrets. AWS needs it.}
          access_key: {type: str, no_log: true, description: "Id of an AWS access key. Unset, the host's credentials."}
          secret_key: {type: str, no_log: true, description: Its secret.}
          mount: {type: str, description: Path of Vault's KV engine. Defaults to C(secret).}
          token: {type: str, no_log: true, description: A Vault token.}
          role_id: {type: str, no_log: true, description: "A Vault AppRole, in place of a token."}
          secret_id: {type: str, no_log: true, description: Its secret.}
          options: {type: dict, default: {}, description: More arguments of the provider's backend.}
