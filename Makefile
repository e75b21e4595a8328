PYTHON ?= $(if $(shell command -v python3.14),python3.14,python3)
BIN := .venv/bin
JAVA := $(shell find java_ext -name '*.java')

.PHONY: experiment install test lint format docs reference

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

docs: .venv/installed
	rm -rf site
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs/tools . site
	@echo "Open site/index.html"

reference: .venv/installed
	$(BIN)/python docs/tools/reference.py
	$(BIN)/offramp scenario --keys > docs/scenario-keys.md
	$(BIN)/offramp scenario --schema > docs/scenario.schema.json

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) .ci/check_tools.py
	@echo "Installing offramp and its libraries into .venv. The first time, this takes some minutes."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
