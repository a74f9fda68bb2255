---
argument_specs:
  main:
    short_description: Run a Docker engine, installing one if there is none
    options:
      docker_engine_packages:
        type: list
        elements: str
        description: Packages that provide the engine. Defaults to the system's own.
