---
argument_specs:
  main:
    short_description: Give a Spark that is already there the OpenLineage listener
    description: >-
      It also runs the host's relays. With C(tasks_from=verify) it proves the lineage, and with C(tasks_from=remove)
      it undoes its changes.
    options:
      spark_lineage:
        type: dict
        default: {}
        description: Where the lineage of Spark's jobs goes, and where Spark is.
        options:
          enabled: {type: bool, default: true, description: False removes what the role added.}
          connection: {type: raw, description: "A name, a connection written inline, or a list of those."}
          namespace: {type: str, description: Namespace of the jobs. Defaults to C(stack_environment).}
          delivery:
            type: str
            default: relay
            choices: [relay, direct]
            description: C(direct) posts from each driver to the backend, and loses events in an outage.
          app_name: {type: str, description: "One job name for every application on the host, in place of its own."}
          overrides: {type: dict, default: {}, description: More C(spark.openlineage.) settings.}
          home: {type: str, description: The folder with Spark's C(bin) and C(jars). Found in the usual places.}
          conf_dir: {type: str, description: The folder of spark-defaults.conf. Defaults to C(conf) in C(home).}
          java_home: {type: str, description: "Spark's Java, if neither spark-env.sh nor the PATH leads to it."}
          user: {type: str, description: The account that runs the proof. Defaults to the owner of C(home).}
          group:
            type: str
            description: Who may read the token under C(direct). Defaults to the group of C(user).
          version: {type: str, default: 1.53.0, description: Version of the listener.}
          checksum:
            type: raw
            description: SHA-256 of the jar, or one for each Scala version. Needed for another C(version).
          repository:
            type: str
            default: https://repo.maven.apache.org/maven2
            no_log: true
            description: The Maven repository or mirror to download the jar from. Its URL may hold a login.
          jar: {type: path, description: "The jar as a file on the controller, in place of a download."}
