---
argument_specs:
  main:
    short_description: Run a spool and a relay for each connection that this host's producers use
    options:
      openlineage_connections:
        type: dict
        default: {}
        description: Lineage backends by name. C(marquez) exists by itself when that group has a host.
      openlineage_spool_max_mb:
        type: int
        default: 2048
        description: Size limit of each spool. Beyond it new events are dropped, counted and logged.
      openlineage_relay_port:
        type: int
        default: 5010
        description: >-
          Loopback port of the first relay. Further relays take the next ports. Spark posts to the port 100 above it,
          and Trino to the one 200 above.
