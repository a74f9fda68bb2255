SHELL := /bin/bash
.SHELLFLAGS := -euo pipefail -c
.PHONY: help tools demo clean lint unit sanity install-test parsers contract sandbox-test scenario scenarios
.PHONY: without-hosts with-hosts test test-all bench lock

export PATH := $(CURDIR)/.venv/bin:$(PATH)
# Ansible starts only in a UTF-8 locale.
export LC_ALL := C.UTF-8

PYTHON ?= python3
SCENARIOS := $(filter-out default,$(patsubst molecule/%/molecule.yml,%,$(sort $(wildcard molecule/*/molecule.yml))))
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
  $(if $(UPGRADE),--upgrade-package $(UPGRADE),--upgrade)

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-14s %s\n", $$1, $$2}' Makefile
	@echo; echo "SANDBOX_IMAGES=registry|local|auto chooses the images. Tests default to local, the demo to auto."

demo: tools ## Deploy Airflow and Marquez on a sandbox host, and open them to a browser
	python -m sandbox demo

# The two halves run side by side, since a play keeps only one core busy.
test: tools ## Run everything but the further scenarios
	python -m sandbox programs
	$(MAKE) --jobs=2 --output-sync=target without-hosts with-hosts

# Make holds this half's output until it ends, as it would not for $(MAKE). The other half's shows as it comes.
without-hosts:
	MAKEFLAGS= make lint sanity unit parsers install-test SANITY=--offline

with-hosts:
	MAKEFLAGS= $(MAKE) contract sandbox-test scenario NAME=default

test-all: test ## test, then the other scenarios
	$(MAKE) scenarios

lint: tools ## Run ruff, mypy and ansible-lint
	ruff check
	ruff format --check
	mypy
	ansible-lint </dev/null

unit: tools ## Run the unit tests
	pytest </dev/null

sanity: tools ## Run ansible-test sanity; SANITY=--offline skips the tests that download their tools
	python tests/install/sanity.py $(SANITY) </dev/null

install-test: tools ## Install the collection in four ways, and on the oldest and newest ansible-core
	pytest tests/install </dev/null

parsers: tools ## Read users' text back with the real parsers
	pytest tests/parsers </dev/null

contract: tools ## Run the Marquez contract suite
	pytest tests/contract </dev/null

sandbox-test: tools ## Test the sandbox's own hosts and images
	pytest tests/sandbox </dev/null

scenario: tools ## Run one molecule scenario: make scenario NAME=default
	$(if $(filter $(NAME),default $(SCENARIOS)),,$(error Set NAME to one of: default $(SCENARIOS)))
	molecule test -s $(NAME) </dev/null

scenarios: tools ## Run every scenario but default, or those in NAMES
	for name in $(or $(NAMES),$(SCENARIOS)); do molecule test -s "$$name" </dev/null; done

bench: tools ## Measure the plays on a sandbox host
	SANDBOX_IMAGES=$${SANDBOX_IMAGES:-local} python -m benchmarks.plays </dev/null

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
