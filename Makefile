PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench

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

bench: .venv/installed
	$(BIN)/python -m bench.speed
