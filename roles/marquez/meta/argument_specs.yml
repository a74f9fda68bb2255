---
argument_specs:
  main:
    short_description: Run Marquez, its web UI and its PostgreSQL in containers
    description: >-
      It also installs the Docker engine. Without the group C(marquez), the host of the play is Marquez's.
    options:
      marquez_image:
        type: str
        default: marquezproject/marquez:0.51.1
        description: Image of the server, or C(ilum/marquez:0.53.1) for the fork. Unset, an installed Marquez keeps its image.
      marquez_web_image:
        type: str
        default: marquezproject/marquez-web:0.51.1
        description: Image of the web UI. Unset, an installed UI keeps its image, but follows the server to the fork and back.
      marquez_db_image:
        type: str
        default: postgres:16
        description: Image of PostgreSQL. Unset, an installed database keeps its image.
      marquez_image_archive:
        type: path
        description: A C(docker save) archive to load the images from, for hosts without a registry.
      marquez_web_enabled:
        type: bool
        default: true
        description: Run the web UI.
      marquez_port:
        type: int
        default: 5000
        description: Loopback port of the API.
      marquez_admin_port:
        type: int
        default: 5001
        description: Loopback port of the health check.
      marquez_web_port:
        type: int
        default: 3000
        description: Loopback port of the web UI.
      marquez_intake_port:
        type: int
        default: 5002
        description: Loopback port that only takes events, from producers on this host with direct delivery.
      marquez_local_users:
        type: list
        elements: str
        default: []
        description: System accounts on Marquez's host that may reach it too, such as C(prometheus).
      marquez_data_dir:
        type: str
        default: /var/lib/marquez
        description: Folder on the host that holds the database.
      marquez_database:
        type: dict
        default: {}
        description: Marquez's database. With C(host) it is an external one, which several Marquez hosts can share.
        options:
          host: {type: str, description: Host of an external server.}
          port: {type: int, default: 5432, description: Port of an external server.}
          name: {type: str, default: marquez, description: Name of the database.}
          user: {type: str, default: marquez, description: Login that owns the database.}
          password: {type: str, no_log: true, description: Generated unless the server is external.}
          sslmode:
            type: str
            choices: [disable, prefer, require, verify-ca, verify-full]
            description: >-
              How to secure the connection to an external server. Unset, it is C(verify-full), against C(ca_cert)
              or else the system's CAs.
          ca_cert: {type: path, description: CA of an external server.}
      marquez_pool_size:
        type: int
        default: 16
        description: Most database connections that the server opens.
      marquez_log_level:
        type: str
        default: INFO
        choices: [DEBUG, INFO, WARN, ERROR]
        description: Level of the server's log.
      marquez_retention_days:
        type: int
        description: Delete the runs, and the jobs and datasets, that are unused for this long. Unset, nothing is deleted.
      marquez_memory:
        type: str
        description: Largest heap of the server, such as C(2g). Unset, it follows the host's memory.
      marquez_db_config:
        type: dict
        default: {}
        description: Any postgresql.conf setting, over those that follow the host's size. A change restarts the database.
