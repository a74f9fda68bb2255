---
namespace: lineage
name: stack
version: 0.1.0
readme: README.md
authors: [The Lineage Stack contributors]
description: Deploys Airflow and Marquez, and proves that lineage arrives
license: [Apache-2.0]
tags: [application, database, monitoring, airflow, openlineage]
repository: https://example.com/lineage-stack
build_ignore:
  - ".*"
  - "*__pycache__"
  - Makefile
  - agent/benchmarks
  - agent/tests
  - ansible.cfg
  - benchmarks
  - conftest.py
  - dist
  - inventories
  - molecule
  - requirements
  - sandbox
  - tests
