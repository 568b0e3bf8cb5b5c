# Every target sets up .venv by itself.
PYTHON ?= python3
PROFILE ?= quick
OUT ?= out
BIN ?= .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt

ifneq ($(wildcard ../shared/data),)
export GRAPHNAS_DATA ?= $(abspath ../shared/data)
endif

.PHONY: reproduce test check bench lock

reproduce: .venv/installed
	$(BIN)/graphnas-bench reproduce --profile $(PROFILE) --out $(OUT)

test: .venv/installed-dev
	$(MAKE) check

# The checks alone, in the environment under BIN.
check:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

bench: .venv/installed-dev
	$(BIN)/pytest bench/speed $(ARGS)

# Records what .venv holds, once the tests have passed with it.
lock: test
	{ echo '# The tested versions. Renew with `make lock`.'; \
	  $(BIN)/python -m pip freeze --all --exclude-editable --exclude pip | sed 's/+cpu$$//'; } > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) torch
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev]'
	touch $@
