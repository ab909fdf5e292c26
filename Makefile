PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --editable
NPM_INSTALL := npm install --no-package-lock --ignore-scripts --no-audit --no-fund
TS := sdk/typescript
TS_TESTS := tests/conformance/typescript
GENERATE_API := $(BIN)/foliot openapi | node $(TS)/generate.js

# The tests start hundreds of processes, which would each compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: typescript typescript-api lint-typescript run test test-slow chaos test-install lint bench oidc-provider

run: .venv/.run
	@exec $(BIN)/python examples/orders/demo.py

# Nearly half of the suite's time is in these. CI runs both parts.
SLOW = tests/console tests/faults tests/engine/test_state_machine.py tests/engine/test_undo_machine.py \
	tests/cli/test_dev.py tests/end_to_end/test_restarts.py tests/end_to_end/test_flow_nodes.py \
	tests/end_to_end/test_keys_and_ticks.py tests/examples/test_whole_night.py tests/examples/test_own_tests.py \
	tests/server/test_reloading.py tests/extensions/test_examples.py tests/api/bulk/test_real_servers.py \
	tests/monitoring/test_real_servers.py tests/end_to_end/test_ways_to_start.py tests/maintenance/test_backups.py

# A module's tests share servers, so each module stays in one process. There are more processes
# than two cores because many tests wait for a server.
test: .venv/.test
	$(BIN)/pytest -n 4 --dist loadfile $(addprefix --ignore=,$(SLOW)) $(ARGS)

test-slow: .venv/.test
	$(BIN)/pytest -n 4 --dist loadfile $(SLOW) $(ARGS)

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
	cd tests/console/provider && $(NPM_INSTALL)

test-install: .venv/.test .venv/.lint
	$(BIN)/pytest -n 2 .ci/test_install.py .ci/test_sdk_install.py .ci/test_typescript_install.py $(ARGS)

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Compiles the TypeScript SDK and its tests, which checks their types.
typescript: $(TS_TESTS)/dist/app.js

# After a change to the API's routes.
typescript-api: | $(BIN)/foliot
	$(GENERATE_API) >.venv/api.ts && mv .venv/api.ts $(TS)/src/client/api.ts

lint-typescript: typescript | $(BIN)/foliot
	@$(GENERATE_API) | diff -u $(TS)/src/client/api.ts - || { \
	  echo "The TypeScript client is behind the API. Run: make typescript-api" >&2; exit 1; }

bench: .venv/.bench
	$(BIN)/python -m bench $(ARGS)

%/node_modules/.installed: %/package.json
	cd $* && $(NPM_INSTALL) --prefer-offline
	@touch $@

$(TS)/dist/index.js: $(TS)/node_modules/.installed $(TS)/tsconfig.json $(shell find $(TS)/src -type f)
	$(TS)/node_modules/.bin/tsc --project $(TS)

$(TS_TESTS)/dist/app.js: $(TS)/dist/index.js $(TS_TESTS)/node_modules/.installed $(wildcard $(TS_TESTS)/*.ts)
	$(TS)/node_modules/.bin/tsc --project $(TS_TESTS)

$(BIN)/foliot:
	$(MAKE) .venv/.run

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
