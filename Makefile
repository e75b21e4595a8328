PYTHON ?= python3
BIN := .venv/bin
JAVA := $(shell find java_ext -name '*.java')

.PHONY: experiment test lint format

experiment: .venv/installed
	$(BIN)/offramp run

test: .venv/installed
	$(BIN)/pytest -n 2

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@$(BIN)/clang-format --dry-run --Werror $(JAVA)
	$(BIN)/python .ci/lint_java.py

format: .venv/installed
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .
	@$(BIN)/clang-format -i $(JAVA)

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
