---
argument_specs:
  main:
    short_description: Give a host without internet its wheels from a bundle
    options:
      bundle_systems:
        type: list
        elements: str
        choices: [debian-12, debian-13, ubuntu-24.04]
        default: [debian-12, debian-13]
        description: Systems of the hosts that C(lineage.stack.bundle) downloads for.
      bundle_architecture:
        type: str
        choices: [x86_64, aarch64]
        default: x86_64
        description: Processor of those hosts.
  make:
    short_description: Download what the inventory's hosts need into C(stack_bundle)
    options: {}
