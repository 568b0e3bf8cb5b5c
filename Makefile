# Every target that needs .venv sets it up by itself.
PYTHON ?= python$(file < .python-version)
PROFILE ?= quick
OUT ?= out
ROWS ?= $(if $(wildcard results/runs),results,$(OUT))
IMAGE ?= graphnas
VERSIONED = $(IMAGE):$(shell git describe --always --dirty 2>/dev/null || echo latest)
TORCH ?= cpu
BIN ?= .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt

# Clones that sit side by side may share one copy of the graphs.
ifneq ($(wildcard ../shared/data),)
export GRAPHNAS_DATA ?= $(abspath ../shared/data)
endif
DATA = $(or $(GRAPHNAS_DATA),$(HOME)/.cache/graphnas)

.PHONY: reproduce test check bench regress reference leaderboard image docker-reproduce lock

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

regress: .venv/installed-dev
	@$(BIN)/python -m bench.gate $(ARGS)

reference: .venv/installed-dev
	$(BIN)/python -m bench.gate --renew

leaderboard: .venv/installed
	$(BIN)/graphnas-bench leaderboard $(ROWS)

image:
	docker build --file docker/Dockerfile --tag $(IMAGE) --build-arg TORCH=$(TORCH) \
	  --build-arg IMAGE=$(VERSIONED) $(BUILD_FLAGS) .

# The folders are made here, or the engine would make them for root.
docker-reproduce: image
	mkdir -p "$(OUT)" "$(DATA)"
	docker run --rm --init --user "$$(id -u):$$(id -g)" \
	  --volume "$$(cd "$(DATA)" && pwd):/data" --volume "$$(cd "$(OUT)" && pwd):/out" \
	  --env GRAPHNAS_IMAGE="$(VERSIONED)@$$(docker image inspect --format '{{.Id}}' $(IMAGE))" $(RUN_FLAGS) \
	  $(IMAGE) graphnas-bench reproduce --profile $(PROFILE) --out /out $(ARGS)

# Records what .venv holds, once the tests have passed with it. CUDA's packages are torch's to choose.
lock: test
	{ echo '# The tested versions. Renew with `make lock`.'; \
	  $(BIN)/python -m pip freeze --all --exclude-editable --exclude pip \
	  | sed -E '/^(cuda-|nvidia-|triton=)/d; s/\+cpu$$//'; } > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) torch
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev]'
	touch $@
