name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      # scripts/get-program installs Redis, Helm and the other tools with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  # Untried: this job has never run on GitHub, so it starts only by hand.
  cluster:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: helm/kind-action@v1
        with:
          cluster_name: kind
      - run: docker build -f deploy/Dockerfile -t cardtable:test .
      - run: kind load docker-image cardtable:test
      - run: kind get kubeconfig >"$RUNNER_TEMP/kubeconfig"
      - run: make test-cluster CLUSTER_KUBECONFIG="$RUNNER_TEMP/kubeconfig" CLUSTER_IMAGE=cardtable:test
