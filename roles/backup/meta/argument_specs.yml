---
argument_specs:
  main:
    short_description: Back up the databases and secrets every day
    options:
      backup_enabled:
        type: bool
        default: true
        description: Run the timer. C(lineage.stack.backup) works without it.
      backup_schedule:
        type: str
        default: "02:30"
        description: Times of day at which the timer runs, in the host's time zone, separated by spaces.
      backup_dir:
        type: str
        default: /var/backups/lineage-stack
        description: Folder on the host that holds the archives.
      backup_keep:
        type: int
        default: 14
        description: How many days that have an archive are kept. All archives of such a day stay.
      backup_max_mb:
        type: int
        description: Most space for one component's archives in a folder. By default, a third of what they could fill.
      backup_peer:
        type: str
        description: >-
          The Airflow or Marquez host that gets an encrypted copy of each archive, or C(none). By default, the other
          host that keeps secrets, or else the first other host.
      backup_recipients:
        type: list
        elements: str
        default: []
        description: >-
          Public age or SSH keys. Archives are encrypted so that any one of them opens them.
          Without any, copies that leave the host are encrypted to the SSH keys that log in to it.
      backup_copy_to:
        type: str
        description: An rsync destination that gets each archive, as C(user@host:folder) or a mounted folder.
      backup_command:
        type: list
        elements: str
        default: []
        description: A command that is run as root for each archive, with the archive's path as its last argument.
  now:
    short_description: Back up now
    options:
      backup_fetch_dir:
        type: path
        description: Folder on the controller to which C(lineage.stack.backup) brings the archives.
