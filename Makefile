PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --editable

# The tests start hundreds of processes, which would each compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test chaos test-install lint bench oidc-provider

run: .venv/.run
	@exec $(BIN)/python examples/orders/demo.py

# A module's tests share servers, so each module stays in one process. There are more processes
# than two cores because many tests wait for a server.
test: .venv/.test
	$(BIN)/pytest -n 4 --dist loadfile $(ARGS)

# The kills keep two cores busy by themselves, while most other faults are waited out.
chaos: SEED := --seed $(shell date +%s)
chaos: LONG = --long --kills 200 $(SEED) --timeout 900 -s
chaos: .venv/.test
	$(BIN)/pytest tests/engine/test_state_machine.py tests/engine/test_undo_machine.py -n 2 --seeds 50 $(SEED) $(ARGS)
	$(BIN)/pytest tests/sdk/calls/test_random_programs.py -n 2 --seeds 25 $(SEED) $(ARGS)
	$(BIN)/pytest tests/faults/test_kills.py $(LONG) $(ARGS)
	$(BIN)/pytest tests/faults/test_kills_while_undoing.py $(LONG) $(ARGS)
	$(BIN)/pytest tests/faults --ignore-glob 'tests/faults/test_kills*' -n 3 --dist loadfile $(LONG) $(ARGS)

# A real OpenID provider, without which the console's test of signing in is skipped.
oidc-provider:
	cd tests/console/provider && npm install --no-package-lock --ignore-scripts --no-audit --no-fund

test-install: .venv/.test .venv/.lint
	$(BIN)/pytest -n 2 .ci/test_install.py .ci/test_sdk_install.py $(ARGS)

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python -m bench $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	  echo "Foliot needs Python 3.11 or later. Name one: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; \
	  exit 1; }
	$(PYTHON) -m venv .venv

.venv/.run: setup.cfg | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/.%: setup.cfg | $(BIN)/pip
	$(INSTALL) '.[$*]'
	@touch $@
