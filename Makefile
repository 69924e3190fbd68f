PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest
BENCHMARKS := $(filter-out %/common.py,$(wildcard tests/benchmarks/*.py))

.PHONY: run test test-all test-wine lint bench

run: .venv/has-run
	$(BIN)/cutcard run configs/blackjack.yaml
	$(BIN)/cutcard run configs/highlow.yaml

# Three workers keep two cores busy, since many tests wait for a player or a server.
test: .venv/has-test
	$(PYTEST) -n 3 -m "not slow"

test-all: .venv/has-test
	$(PYTEST) -n 3 --durations=20

test-wine: .venv/has-test
	$(BIN)/python tests/wine.py

lint: .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-test
	$(BIN)/pip install --quiet pelita requests
	$(BIN)/pip install --quiet --no-deps kaggle-environments # its other games need gigabytes
	for script in $(BENCHMARKS); do echo "== $$script"; $(BIN)/python $$script || exit; done
	$(PYTEST) -q -s -k "intervals_cover_the_truth or per_bet_intervals or rating_intervals or win_intervals"

.venv/has-run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

# Each other target adds the extra that it needs.
.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@

.venv/has-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/has-run .venv/has-test .venv/has-lint

$(BIN)/pip:
	$(PYTHON) -m venv .venv
