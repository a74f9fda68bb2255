---
argument_specs:
  main:
    short_description: Check a host, and prepare it for the other roles
    options:
      stack_environment:
        type: str
        description: >-
          Name of this installation, and the default namespace of its jobs. A host belongs to one environment.
          Defaults to C(x) for C(inventories/x), and to C(default) for an inventory kept elsewhere.
      stack_allow:
        type: list
        elements: str
        default: []
        choices:
          - no_dags
          - empty_database
          - other_installation
          - upgrade_again
          - kill_tasks
          - docker_restart
          - drop_backlog
          - no_archive
        description: >-
          Destructive changes that this one play may make. A play that refuses one names what would go, and its word.
          Give it with C(-e), and keep it out of the inventory.
      stack_address:
        type: str
        description: Name or address at which other hosts reach this one. Defaults to C(ansible_host).
      stack_proxy:
        type: str
        description: URL of the proxy for apt, uv, git and Docker.
      stack_no_proxy:
        type: list
        elements: str
        default: []
        description: Hosts and domains that are reached without the proxy.
      stack_ca_cert:
        type: path
        description: PEM file of CAs that the host trusts beside the public ones.
      stack_package_index:
        type: str
        description: URL of a Python package index to use instead of PyPI.
      stack_bundle:
        type: path
        description: Folder on the controller from which hosts without internet get wheels and images. C(lineage.stack.bundle) makes it.
      stack_check_resources:
        type: bool
        default: true
        description: Refuse a host with too little disk or memory.
