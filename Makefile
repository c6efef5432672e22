# `make demo` and `make test` set up .venv by themselves. They need only Python 3.11 and make.
PYTHON ?= $(shell for name in python3.11 python3 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))' 2>/dev/null \
	&& echo $$name && break; done)
BIN := .venv/bin

.PHONY: demo test lint setup

demo: setup
	$(BIN)/grader demo

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadfile -m 'not suite'
	$(BIN)/grader audit

# A slow suite: the tests marked `pytest.mark.suite(name="NAME")`. .ci/run calls each by name.
test-%: .venv/.dev
	$(BIN)/pytest -m 'suite(name="$*")'

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/.installed

$(BIN)/uv:
	@$(or $(PYTHON),false) -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))' 2>/dev/null \
	|| { echo "MXNet 1.9.1 needs Python 3.11: install it, then run make PYTHON=/path/to/python3.11" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv==0.13.15

# Compiled ahead, because the sandbox cannot write bytecode.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python

.venv/.installed: pyproject.toml requirements.txt | $(BIN)/uv
	$(INSTALL) --reinstall-package gluon-course --editable .
	@touch $@

.venv/.dev: .venv/.installed
	$(INSTALL) --editable '.[dev]'
	@touch $@
