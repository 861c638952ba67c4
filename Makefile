PYTHON ?= python3
BIN := .venv/bin

# A conda environment with llama.cpp. Name one that you have, or it is installed here.
LLAMA ?= .llama

# A worker for each core, but no more than four, since each may load the model. `PARALLEL=` runs in one process.
PARALLEL ?= --numprocesses auto --maxprocesses 4 --dist worksteal

# Hundreds of tests start the command, which would otherwise compile itself each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo lint parsers quick test test-llama test-clients bench

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

demo: .venv/installed
	$(BIN)/apply-edit samples/inventory.py samples/inventory.snippet --dry-run --engine model --stream --stats

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The property tests ask Go and Node.js whether a result parses. What is not on PATH comes from conda-forge.
parsers: export PATH := $(abspath .parsers/bin):$(PATH)
parsers:
	@missing="$$(command -v gofmt >/dev/null || echo go-nocgo; command -v node >/dev/null || echo nodejs)"; \
	test -z "$$missing" || { \
		command -v micromamba >/dev/null || { echo "Install Go and Node.js, or micromamba." >&2; exit 1; }; \
		micromamba create --yes --quiet --prefix "$(abspath .parsers)" --channel conda-forge $$missing; }

# For the edit loop. tests/quick.py has the rule.
quick: lint
	$(BIN)/pytest -q $(PARALLEL) -p tests.quick

test: lint parsers
	$(BIN)/pytest -q $(PARALLEL)

$(LLAMA)/bin/llama-server:
	@command -v micromamba >/dev/null || { \
		echo "Install micromamba, or set LLAMA to a folder that has bin/llama-server." >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$(abspath $(LLAMA))" --channel conda-forge 'llama.cpp=*=cpu*'

test-llama: .venv/installed $(LLAMA)/bin/llama-server
	LLAMA_SERVER="$(abspath $(LLAMA))/bin/llama-server" $(BIN)/pytest -q tests/remote

# The date holds the clients' own dependencies still, as a lock file would.
.clients/installed: tests/clients/package.json
	@command -v npm >/dev/null || { echo "Install Node.js 20 or later, with npm." >&2; exit 1; }
	rm -rf .clients && mkdir .clients && cp $< .clients
	cd .clients && npm install --ignore-scripts --no-package-lock --no-audit --no-fund --before 2026-12-29 --loglevel error
	touch $@

test-clients: .venv/installed .clients/installed
	CLIENTS="$(abspath .clients)" tests/clients/loopback-only $(BIN)/pytest -q tests/clients

bench: .venv/installed
	$(BIN)/python -m bench.speed
