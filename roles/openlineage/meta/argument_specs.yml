---
argument_specs:
  main:
    short_description: Run a spool and a relay for each connection that this host's producers use
    options:
      openlineage_connections:
        type: dict
        default: {}
        description: Lineage backends by name. C(marquez) exists by itself when that group has a host.
      openlineage_aliases:
        type: list
        elements: dict
        default: []
        description: Dataset names that the relays replace, so that one table is one node.
        options:
          from:
            type: dict
            required: true
            description: The name to replace.
            options:
              namespace:
                type: str
                description: Its namespace, as Marquez shows it. Required.
              name:
                type: str
                description: Its name, which may end in stars for whole parts. Without it, the whole namespace.
          to:
            type: dict
            required: true
            description: The name to send. What is left out stays as it is.
            options:
              namespace:
                type: str
                description: The new namespace.
              name:
                type: str
                description: The new name, with as many stars as the old one.
      openlineage_spool_max_mb:
        type: int
        description: >-
          Size limit of each spool's backlog. Beyond it new events are dropped, counted and logged. Unset, the backlog
          may grow until a tenth of the disk is left, and always to 2 GiB.
      openlineage_keep_days:
        type: int
        default: 14
        description: How long delivered events are kept, to be sent again after a restore of Marquez. At least 2.
      openlineage_keep_max_mb:
        type: int
        description: Size limit of each spool's delivered events. Unset, a tenth of the disk.
      openlineage_max_senders:
        type: int
        description: The most posts that a relay has in flight. Unset, 16. Below that, it adapts to the backend.
      openlineage_relay_port:
        type: int
        default: 5010
        description: >-
          Loopback port of the first relay. Further relays take the next ports. Spark posts to the port 100 above it,
          and Trino to the one 200 above.
