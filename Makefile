PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
OLDEST_PYTHON := $(shell sed -n 's/^requires-python = ">=\(.*\)"/\1/p' pyproject.toml)
# The pins are the tested versions. A newer Python may have no builds of them, and takes its own.
PINNED := $(shell $(PYTHON) -c "import sys; print(sys.version_info < (3, 14))")
INSTALL := $(BIN)/pip install --quiet $(if $(filter True,$(PINNED)),--constraint constraints.txt)
COMMA := ,
BUNDLED := tttac/storage/bundled

.PHONY: setup run test test-lowest test-windows lint format check-docs check-wheel benchmark agents ratings assets

setup: .venv/.app

# If the first install fails or is interrupted, the new .venv is removed. One that was there stays.
.venv/.app: pyproject.toml constraints.txt
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < ($(subst .,$(COMMA),$(OLDEST_PYTHON))))" || { \
		echo "tttac needs Python $(OLDEST_PYTHON) or later, and $(PYTHON) is older or missing."; \
		echo "Name a newer one, as in: make run PYTHON=python3.13"; \
		exit 1; } >&2
	@echo "Installing tttac in .venv. The first time, this takes a few minutes."
	@test -e .venv || trap 'test -e $@ || rm -rf .venv' EXIT; \
	trap 'exit 1' HUP INT TERM; \
	$(PYTHON) -m venv .venv && $(INSTALL) --editable . && touch $@
	@$(BIN)/python -m compileall -q tttac

.venv/.dev .venv/.benchmarks: .venv/.%: .venv/.app
	$(INSTALL) --editable '.[$*]'
	touch $@

run: .venv/.app
	@$(BIN)/tttac $(ARGS)

test: .venv/.dev
	$(BIN)/pytest --quiet --numprocesses=auto --maxprocesses=4 --dist=worksteal $(ARGS)

# The oldest versions have no builds for a new Python, so give this the oldest Python too.
build/lowest/.installed: pyproject.toml scripts/lowest_versions.py
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python scripts/lowest_versions.py >$(@D)/constraints.txt
	$(@D)/bin/pip install --quiet --constraint $(@D)/constraints.txt --editable '.[dev]'
	touch $@

test-lowest: build/lowest/.installed
	build/lowest/bin/pytest --quiet $(ARGS)

build/windows/.installed: pyproject.toml constraints.txt scripts/set_up_wine.sh
	scripts/set_up_wine.sh $(@D)
	touch $@

# Dask never starts under Wine, because it waits for the coarse clock that Windows has.
test-windows: build/windows/.installed
	build/windows/python -m pytest --quiet -k "not dask" $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

check-docs: .venv/.dev
	$(BIN)/python scripts/run_docs.py

check-wheel: .venv/.dev
	$(BIN)/python scripts/check_wheel.py

benchmark: .venv/.benchmarks
	$(BIN)/python -m benchmarks $(ARGS)

assets: .venv/.dev
	$(BIN)/python scripts/pictures.py

# The levels' networks. A seed's weights differ between machines and versions, and so does how well
# they stop tricks: after retraining, run `make ratings`, the tests and `make benchmark ARGS=tricks`.
3x3-easy := --batch 5120 --games 10000
3x3-medium := --batch 5120 --reflex on --width 6 --entropy 0.2 --cooling 1 --schedule 150
3x3-hard := --batch 5120 --reflex on --gamma 0.85 --cooling 0.5 --schedule 120 --seed 2
4x4-hard := --board 4x4 --width 32 --rate-decay 0.03 --lambda 0.8 --schedule 7000
k3-hard := --board 4x5:3 --inputs per-cell --lambda 0.8 --rounds 2 --batch 64 --gamma 0.9 --entropy 0.045 --schedule 2000
# On a wide board the first player wins anyway, and only a short sight makes a block worth its delay.
k4-hard := --board 9x9:4 --gamma 0.8 --entropy 0.02 --rate-decay 0.04 --schedule 4000
k5-hard-cramped := --board 8x9:5 --schedule 5000
k5-hard := --board 14x14:5 --seconds 600
k6-hard := --board 15x15:6 --schedule 4000
AGENTS := $(foreach kind,3x3 4x4 k3 k4 k5 k6,agent-$(kind)-hard)
AGENTS += agent-3x3-easy agent-3x3-medium agent-k5-hard-cramped

agents: $(AGENTS)

ratings: .venv/.app
	$(BIN)/python scripts/rate_levels.py

agent-%: export TTTAC_HOME = $(CURDIR)/build/agents
agent-%: .venv/.app
	$(BIN)/tttac train $* --overwrite --device cpu $($*)
	$(BIN)/tttac profiles export $* $(BUNDLED)/$*.safetensors --overwrite
