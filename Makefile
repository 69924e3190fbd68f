PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-all test-wine lint bench

run: .venv/ready
	$(BIN)/cutcard run configs/blackjack.yaml
	$(BIN)/cutcard run configs/highlow.yaml

test: .venv/ready
	$(BIN)/pytest -n 2 -m "not slow"

test-all: test
	$(BIN)/pytest -n 2 -m slow

test-wine: .venv/ready
	$(BIN)/python tests/wine.py

lint: .venv/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/ready
	$(BIN)/pip install --quiet pelita jsonschema requests
	$(BIN)/pip install --quiet --no-deps kaggle-environments # its other games need gigabytes
	$(BIN)/python tests/benchmarks/speed.py

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
