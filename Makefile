PYTHON ?= python3
BIN := .venv/bin

# A conda environment with llama.cpp. Name one that you have, or it is installed here.
LLAMA ?= .llama

.PHONY: demo test test-llama bench

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

demo: .venv/installed
	$(BIN)/apply-edit samples/inventory.py samples/inventory.snippet --dry-run --engine model --stream --stats

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q

$(LLAMA)/bin/llama-server:
	@command -v micromamba >/dev/null || { \
		echo "Install micromamba, or set LLAMA to a folder that has bin/llama-server." >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$(abspath $(LLAMA))" --channel conda-forge 'llama.cpp=*=cpu*'

test-llama: .venv/installed $(LLAMA)/bin/llama-server
	LLAMA_SERVER="$(abspath $(LLAMA))/bin/llama-server" $(BIN)/pytest -q tests/remote

bench: .venv/installed
	$(BIN)/python -m bench.speed
