PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-all lint

run: .venv/ready
	$(BIN)/cutcard run configs/blackjack.yaml
	$(BIN)/cutcard run configs/highlow.yaml

test: .venv/ready
	$(BIN)/pytest -n 2 -m "not slow"

test-all: test
	$(BIN)/pytest -n 2 -m slow

lint: .venv/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
