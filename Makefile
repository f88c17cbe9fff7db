PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8000

.PHONY: demo test test-real test-slow lint bench install

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The demo has a folder of its own, made anew each time.
demo: install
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
	$(BIN)/pytest -q tests/slow
	FAULTS=100 $(BIN)/pytest -q tests/real/test_faults.py

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m tests.benchmarks $(ROWS)
