---
name: test

"on":
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        target:
          - test
          - install-test sandbox-test
          - scenario NAME=celery
          - scenario NAME=cluster
          - scenario NAME=company
          - scenario NAME=engines
          - scenario NAME=external
          - scenario NAME=faults
          - scenario NAME=lineage
          - scenario NAME=marquez
          - scenario NAME=recovery
          - scenario NAME=team
          - scenario NAME=upgrade
    env:
      SANDBOX_IMAGES: registry
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0  # recovery starts from the last release
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends age nginx redis-server
      - run: make ${{ matrix.target }}
