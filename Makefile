SHELL := /bin/bash
.SHELLFLAGS := -euo pipefail -c
.PHONY: help tools programs demo clean lint unit sanity sanity-offline install-test parsers contract sandbox-test
.PHONY: scenario lineage-airflow-2 test ci test-all bench bench-scale lock

export PATH := $(CURDIR)/.venv/bin:$(PATH)
# Ansible starts only in a UTF-8 locale.
export LC_ALL := C.UTF-8

PYTHON ?= python3
SCENARIOS := $(patsubst molecule/%/molecule.yml,%,$(sort $(wildcard molecule/*/molecule.yml)))
# A play keeps one core busy, so the scenarios run beside the other stages.
CHECKS := lint sanity-offline unit
CI_WITH_HOSTS := contract scenario-default scenario-lineage scenario-faults scenario-upgrade scenario-engines scenario-cluster sandbox-test
SLOW := $(filter-out $(CI_WITH_HOSTS),$(SCENARIOS:%=scenario-%))
CI_WITHOUT_HOSTS := $(CHECKS) parsers install-test
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
  $(if $(UPGRADE),--upgrade-package $(UPGRADE),--upgrade)

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-14s %s\n", $$1, $$2}' Makefile
	@echo; echo "SANDBOX_IMAGES=registry|local|auto chooses the images. Tests default to local, the demo to auto."

demo: tools ## Deploy Airflow and Marquez on a sandbox host, and open them to a browser
	python -m sandbox demo

test ci: export PYTEST_ADDOPTS += -m "not extended"
ci: export STRICT_SKIPS := 1

test: programs ## Run the checks, the unit and contract tests, and the scenario default
	python .ci/stages.py scenario-default "$(CHECKS) contract"

ci: programs ## test, the parser, install and sandbox tests, and five more scenarios. An unlisted skip fails
	python .ci/stages.py "$(CI_WITH_HOSTS)" "$(CI_WITHOUT_HOSTS)"

test-all: programs ## ci, the tests marked extended, every other scenario, and lineage on Airflow 2
	python .ci/stages.py "$(filter-out contract,$(CI_WITH_HOSTS)) $(SLOW) lineage-airflow-2" "$(CI_WITHOUT_HOSTS) contract"

lint: tools ## Run ruff, mypy and ansible-lint
	ruff check
	ruff format --check
	mypy
	ansible-lint </dev/null

unit: tools ## Run the unit tests
	pytest </dev/null

sanity: tools ## Run ansible-test sanity; SANITY=--offline skips the tests that download their tools
	python tests/install/sanity.py $(SANITY) </dev/null

sanity-offline:
	$(MAKE) sanity SANITY=--offline

install-test: tools ## Install the collection in four ways, and on the oldest and newest ansible-core
	pytest tests/install </dev/null

parsers: tools ## Read users' text back with the real parsers
	pytest tests/parsers </dev/null

contract: tools ## Run the Marquez contract suite
	pytest tests/contract </dev/null

sandbox-test: tools ## Test the sandbox's own hosts and images
	pytest tests/sandbox </dev/null

scenario: tools ## Run one molecule scenario: make scenario NAME=default
	$(if $(filter $(NAME),$(SCENARIOS)),,$(error Set NAME to one of: $(SCENARIOS)))
	molecule test -s $(NAME) </dev/null

lineage-airflow-2: export PYTEST_ADDOPTS += -m "not extended"
lineage-airflow-2:
	TEST_AIRFLOW_VERSION=2.11.2 $(MAKE) scenario NAME=lineage

scenario-%:
	$(MAKE) scenario NAME=$*

bench: tools ## Measure the plays on a sandbox host
	SANDBOX_IMAGES=$${SANDBOX_IMAGES:-local} python -m benchmarks.plays </dev/null

bench-scale: tools ## Measure the readers and the relay on a real Marquez with a million events; ARGS=--help
	SANDBOX_IMAGES=$${SANDBOX_IMAGES:-auto} PYTHONPATH=agent/src python -m benchmarks.scale $(ARGS) </dev/null

lock: tools ## Refresh every pin in the lock files, or only UPGRADE=name
	$(COMPILE) requirements/dev.in -o requirements/dev.txt
	for file in $(wildcard roles/*/files/locks/*.in agent/requirements.in); do \
	  $(COMPILE) --generate-hashes "$$file" -o "$${file%.in}.txt"; done
	for file in $(wildcard roles/airflow/files/locks/airflow-*.txt); do \
	  uv run --quiet --no-project --isolated --with-requirements "$$file" \
	    python requirements/airflow_options.py >"$${file%.txt}.options.json"; done

clean: $(if $(wildcard .sandbox),tools) ## Remove this checkout's containers, networks, images and tools
	$(if $(wildcard .sandbox),python -m sandbox clean)
	rm -rf .venv

programs: tools
	python -m sandbox programs

# Ansible refuses non-blocking output, which some CI runners hand down.
tools: .venv/installed
	@python -c 'import os; os.set_blocking(1, True); os.set_blocking(2, True)'

.venv/installed: requirements/dev.txt | .venv/bin/uv
	uv pip install --quiet --python .venv --requirement $<
	@touch $@

.venv/bin/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo "Python 3.11 or later is needed. Install it, or name it: make PYTHON=python3.12" >&2; exit 1; }
	@if $(PYTHON) -c 'import ensurepip' 2>/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ]; then \
	  apt-get update -qq || true; DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes python3-venv </dev/null; \
	else echo "Python's venv module is missing. Install it (on Debian: apt install python3-venv)." >&2; exit 1; fi
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet "$$(grep '^uv==' requirements/dev.txt)"
