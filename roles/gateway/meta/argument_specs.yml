---
argument_specs:
  main:
    short_description: Put nginx with TLS in front of Marquez and of Airflow's UI
    options:
      gateway_enabled:
        type: bool
        description: Unset, the gateway is on whenever a client is on another host.
      gateway_hostname:
        type: str
        description: Name that clients use. Defaults to C(stack_address).
      gateway_airflow_port:
        type: int
        default: 8443
        description: HTTPS port of Airflow.
      gateway_marquez_port:
        type: int
        default: 5443
        description: HTTPS port of Marquez's API and UI.
      gateway_report_enabled:
        type: bool
        description: Serve the lineage report from the host that keeps the graph. Unset, it is on without C(stack_bundle).
      gateway_report_port:
        type: int
        default: 8444
        description: Port of the report. It is HTTPS on a host with a gateway and in a cluster, and else on loopback.
      gateway_tls:
        type: dict
        default: {}
        description: Your own certificate. Unset, the host's private CA issues one.
        options:
          cert: {type: path, description: PEM file of the certificate and its chain.}
          key: {type: path, description: PEM file of its key. It may be encrypted with Vault.}
          ca_cert: {type: path, description: PEM file of its CA if that is a private one.}
      gateway_token:
        type: str
        no_log: true
        description: Token of this inventory's producers. Generated if unset.
      gateway_token_generation:
        type: int
        default: 1
        description: Raise it by one to replace the generated token.
      gateway_producers:
        type: dict
        default: {}
        description: >-
          Other producers, each a name with a token or a list of tokens. They can only post events. To limit one to
          some job namespaces, give a mapping with C(token) and C(namespaces).
      gateway_readers:
        type: dict
        default: {}
        description: Names and passwords of those who may read Marquez and the report. C(admin) exists, with a generated password.
      gateway_groups:
        type: dict
        default: {}
        description: The groups at the issuer of C(airflow_oidc) whose people log in to Marquez and the report.
        options:
          readers: {type: list, elements: str, default: [], description: They can read.}
          editors: {type: list, elements: str, default: [], description: They can also tag and describe.}
          admins: {type: list, elements: str, default: [], description: They can also delete.}
