PYTHON ?= python3
BIN := .venv/bin
EVERYTHING := .venv/has-train,web,ray,peers,onnx,llm,dev
WHICH = not slow
RUN ?= runs/demo-$(shell date +%Y%m%d-%H%M%S)
RUN := $(RUN)

# Packages are installed without bytecode, so that only what is imported is compiled, and only once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo docs install quick tree test test-all test-llm test-lowest test-ray lint lint-scripts pytest

demo: .venv/has-train
	$(BIN)/paleogym train stone_age --players 4 --steps 3000000 --out $(RUN)
	$(BIN)/paleogym arena stone_age $(RUN) random random random --games 1000
	$(BIN)/paleogym arena stone_age $(RUN) heuristic heuristic heuristic --games 1000
	$(BIN)/paleogym bench stone_age --seconds 0.5

install: $(EVERYTHING)

QUICK = tests/envs/test_golden.py tests/envs/core/test_batch.py tests/envs/stone_age tests/envs/rise_of_tribes \
	tests/envs/cro_magnon tests/released tests/test_layout.py

quick: lint
	$(BIN)/pytest -q -n 2 --dist loadgroup -m "not slow" $(QUICK)

test: lint docs pytest

pytest: $(EVERYTHING)
	$(BIN)/pytest -q -n 3 --dist loadgroup -m "$(WHICH)"

test-all: WHICH =
test-all: test test-ray test-lowest test-llm

# Between them, these use every dependency. Another NumPy means compiling afresh, so they keep to few games.
LOWEST = tests/envs/adapters/test_jax.py tests/envs/adapters/test_other_processes.py \
	tests/envs/adapters/test_other_stacks.py::test_openspiels_searches_run tests/envs/adapters/test_pettingzoo.py \
	tests/envs/adapters/test_gymnasium.py::test_a_vector_envs_rows_share_their_bounds \
	tests/envs/pictures/test_raster.py tests/agents/test_endpoint.py tests/agents/test_onnx.py \
	tests/benchmarks/test_executor.py tests/benchmarks/test_game_report.py tests/app/test_server.py \
	tests/app/test_commands.py::test_train_makes_an_agent_for_the_arena \
	tests/training/test_networks.py::test_a_users_file_trains_and_resumes_and_its_run_plays_without_running_it

# Plugins are named, since those of the first environment's packages would not find their own versions.
test-lowest: .venv/lowest/ready
	.venv/lowest/bin/python -m pytest -q --disable-plugin-autoload -p xdist -m "not slow" \
		-k "not (rise_of_tribes or cro_magnon)" $(LOWEST)

# Ray's nodes ask cloud metadata servers about themselves, so these tests get a network with nothing but loopback.
test-ray: .venv/rllib/ready
	unshare --map-root-user --net sh -c 'ip link set lo up && .venv/rllib/bin/python -m pytest -q \
		-o addopts=--import-mode=importlib tests/cluster tests/envs/adapters/test_gymnasium.py \
		-k "not (test_gymnasium and (rise_of_tribes or cro_magnon))" -m "$(WHICH)"'

# TRL and OpenEnv change often, so they stay out of the first environment. This downloads a model of 270 MB.
test-llm: .venv/llm/ready
	.venv/llm/bin/python -m pytest -q -o addopts=--import-mode=importlib tests/language_models

# mypy, import-linter and mkdocstrings cannot follow setuptools' package-dir, so they read a copy laid out as installed.
tree:
	rm -rf build/tree && mkdir -p build/tree
	cp -Rp envs build/tree/paleogym && cp -Rp agents app benchmarks training build/tree/paleogym

# npm fetches Biome, which is one program, and keeps it in its cache.
lint-scripts:
	npm exec --yes --no-update-notifier --no-audit -- @biomejs/biome@2.6.12 lint --error-on-warnings app/browser/static/*.js

lint: $(EVERYTHING) tree lint-scripts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/tree && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p paleogym
	cd build/tree && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache --no-logo

docs: $(EVERYTHING) tree
	$(BIN)/mkdocs build --strict

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile -c constraints.txt -e ".[$*]"
	touch $@

# A further environment holds only what differs from the first, and borrows the rest from it.
.venv/%/bin/python: | $(EVERYTHING)
	$(BIN)/python -m venv --without-pip .venv/$*
	$(BIN)/python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> "$$($@ -c 'import site; print(site.getsitepackages()[0])')/first.pth"

# RLlib pins an older gymnasium.
.venv/rllib/ready: $(EVERYTHING) | .venv/rllib/bin/python
	$| -m pip install --quiet --no-compile -c constraints.txt "ray[rllib]"
	touch $@

.venv/llm/ready: $(EVERYTHING) | .venv/llm/bin/python
	$| -m pip install --quiet --no-compile -c constraints.txt trl openenv
	touch $@

.venv/lowest/ready: $(EVERYTHING) | .venv/lowest/bin/python
	$| tools/lowest_versions.py > .venv/lowest/pins.txt
	$| -m pip install --quiet --no-compile --only-binary :all: --no-warn-conflicts -r .venv/lowest/pins.txt
	touch $@
