# `make help` lists the targets. Each installs what it needs into .venv/ and .tools/.
# Naming another PYTHON rebuilds .venv, which then keeps it.
PYTHON ?= $(or $(realpath .venv/bin/python),python3)
CALLER_PATH := $(PATH)
BIN := $(CURDIR)/.venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
export PATH := $(BIN):$(CURDIR)/.tools/bin:$(PATH)

.DEFAULT_GOAL := help
.PHONY: help run test test-all test-slow test-toolchain toolchain redis lint lint-python lint-protos
.PHONY: shell-tools generate generate-stubs format test-installs FORCE

help:
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | sort | expand -t 18

# The search bot compiles meanwhile, so that its first game does not wait.
run: .venv/.run ## Set up and serve; flags go in ARGS="--redis-url ..."
	@nice $(BIN)/python -m cardtable.bots.warm_up >/dev/null 2>&1 &
	@$(BIN)/cardtable serve $(ARGS)

# One more than the cores, since many tests wait for a deadline or another process.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

# A file's tests stay on one worker, so that the servers which they share start only once.
test: .venv/.dev redis ## Set up and run the quick tests, which need only Python and Redis
	$(BIN)/pytest -n $(WORKERS) --dist loadfile -m "not slow and not toolchain" $(ARGS)

test-all: test test-slow test-toolchain ## Also run the slow tests, and those that need Node, a browser, Go or Kubernetes tools

# The search bots compile first, or several workers would compile them at once.
test-slow: .venv/.dev redis
	$(BIN)/python -m cardtable.bots.warm_up
	$(BIN)/pytest -n $(WORKERS) --dist loadgroup -m "slow and not toolchain" $(ARGS)

# The files in make/ add their own prerequisites to toolchain, lint and generate.
test-toolchain: toolchain
	$(BIN)/pytest -n auto --dist loadgroup -m toolchain $(ARGS)

test-installs: .venv/.dev ## Install the SDK and the server alone, from folders and git, and measure them
	$(BIN)/pytest -s tests/install/size_checks.py $(ARGS)

toolchain: .venv/.dev-all redis shell-tools

# For the examples in the docs.
shell-tools:
	@scripts/get-program curl curl curl
	@scripts/get-program jq jq jq
	@scripts/get-program grpcurl grpcurl

lint: lint-python lint-protos ## Run the linters and type checkers, and check generated files

lint-python: .venv/.dev-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-protos: .venv/.dev protos/node_modules
	$(BIN)/python -m scripts.lint_protos
	$(BIN)/python -m scripts.generate_stubs --check

generate: generate-stubs ## Regenerate all that comes from the protos

generate-stubs: .venv/.dev
	$(BIN)/python -m scripts.generate_stubs

format: .venv/.dev ## Format the Python code
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

redis:
	@scripts/get-program redis-server redis-server redis-server

protos/node_modules: protos/package-lock.json
	@scripts/get-program node nodejs nodejs
	@scripts/get-program npm nodejs npm
	cd protos && npm ci --silent
	@touch $@

# Checked every time, but written only when the interpreter has changed.
.venv/pyvenv.cfg: FORCE
	@PATH="$(CALLER_PATH)" scripts/make-venv $(PYTHON)

# Numba is slow and hard to build from source, and the server can do without it.
.venv/.run: pyproject.toml constraints.txt .venv/pyvenv.cfg
	$(PIP) --editable .
	@$(PIP) --only-binary :all: numba || echo "No wheel of Numba could be installed," \
		"so the search bots are left out. To try again, delete $@." >&2
	@touch $@

.venv/.dev: pyproject.toml constraints.txt .venv/pyvenv.cfg
	$(PIP) --editable ".[search,otel,rl,dev]"
	@touch $@ .venv/.run

.venv/.dev-all: .venv/.dev
	$(PIP) --editable ".[search,otel,rl,dev,dev-all]"
	@touch $@

include $(wildcard make/*.mk)
