---
namespace: lineage
name: stack
version: 0.2.0
readme: README.md
authors: [The Lineage Stack contributors]
description: Deploys Airflow and Marquez, and proves that lineage arrives
license: [Apache-2.0]
tags: [application, database, monitoring, airflow, openlineage]
# Galaxy's format requires an address, and the project has no public one.
repository: https://example.com/lineage-stack
# The build does not read .gitignore, and packs whatever is not named here.
build_ignore:
  - ".*"
  - "*/.*"
  - "*__pycache__"
  - "*.egg-info"
  - "*.key"
  - "*.pem"
  - "*.tar"
  - "*.whl"
  - "*/tests"
  - "*vault*"
  - "*password*.txt"
  - Makefile
  - agent/benchmarks
  - ansible.cfg
  - benchmarks
  - bundle
  - conftest.py
  - dist
  - docs/*.py
  - group_vars
  - host_vars
  - hosts*
  - inventor*
  - molecule
  - pyproject.toml
  - requirements
  - sandbox
  - tests
