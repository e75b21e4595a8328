PYTHON ?= python3
BIN := .venv/bin
JAVA := $(shell find java_ext -name '*.java')

.PHONY: experiment install test lint format

experiment: .venv/installed
	$(BIN)/offramp run

install: .venv/installed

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
	@$(PYTHON) .ci/check_tools.py
	@echo "Installing offramp and its libraries into .venv. The first time, this takes some minutes."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
