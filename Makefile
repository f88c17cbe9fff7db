PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8000
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test test-real test-slow lint bench install

install: .venv/with-tools

.venv/with-product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/with-tools: .venv/with-product
	$(INSTALL) '.[aws,redis,dev]'
	touch $@

# The demo has a folder of its own, made anew each time.
demo: .venv/with-product
	rm -rf .demo
	FIRSTWATCH_DATA_DIR=.demo DATABASE_URL= $(BIN)/firstwatch serve --demo --port $(PORT)

test: install
	$(BIN)/pytest -q -n 2

test-real: install
	$(BIN)/pytest -q -n 2 tests/real tests/browser
	$(BIN)/python -m tests.real.postgres $(BIN)/pytest -q -n 2

# Needs llama-server on the PATH, and downloads a small model.
test-slow: install
	$(BIN)/python -m pip install --quiet gguf huggingface-hub
	$(BIN)/pytest -q -s tests/slow
	FAULTS=100 $(BIN)/pytest -q -s tests/real/test_faults.py

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m tests.benchmarks $(ROWS)
