---
argument_specs:
  main:
    short_description: Serve the stack's metrics to a Prometheus, and write its scrape configuration
    options:
      lineage_metrics_enabled:
        type: bool
        default: false
        description: Serve the metrics of Airflow, the relays, Marquez, PostgreSQL and the monitor, over TLS with a login.
      lineage_metrics_port:
        type: int
        default: 9443
        description: HTTPS port of each host's metrics.
      lineage_metrics_statsd_port:
        type: int
        default: 9125
        description: UDP port on loopback to which Airflow sends its metrics.
      lineage_metrics_password:
        type: str
        no_log: true
        description: Password of the login C(prometheus). Generated if unset.
      lineage_metrics_prometheus:
        type: dict
        default: {}
        description: Where the scrape configuration goes.
        options:
          host: {type: str, description: "The inventory's name of Prometheus's host. Unset, you copy the files there."}
          dir: {type: str, description: Its folder there. Defaults to C(/etc/prometheus/lineage-ENVIRONMENT).}
          group: {type: str, default: prometheus, description: The group that may read the password there.}
