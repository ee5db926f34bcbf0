PYTHON ?= python3
BIN := .venv/bin
EVERYTHING := .venv/has-train,web,ray,peers,onnx,llm,dev
WHICH = not slow
RUN ?= runs/demo-$(shell date +%Y%m%d-%H%M%S)
RUN := $(RUN)

# Packages are installed without bytecode, so that only what is imported is compiled, and only once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo docs install quick tree test test-all test-ray lint pytest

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
test-all: test test-ray

# Ray's nodes ask cloud metadata servers about themselves, so these tests get a network with nothing but loopback.
test-ray: .venv/rllib/ready
	unshare --map-root-user --net sh -c 'ip link set lo up && .venv/rllib/bin/python -m pytest -q \
		-o addopts=--import-mode=importlib tests/cluster tests/envs/adapters/test_gymnasium.py \
		-k "not (test_gymnasium and (rise_of_tribes or cro_magnon))" -m "$(WHICH)"'

# mypy, import-linter and mkdocstrings cannot follow setuptools' package-dir, so they read a copy laid out as installed.
tree:
	rm -rf build/tree && mkdir -p build/tree
	cp -Rp envs build/tree/paleogym && cp -Rp agents app benchmarks training build/tree/paleogym

lint: $(EVERYTHING) tree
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

# RLlib pins an older gymnasium, so it gets a second environment, which borrows the rest from the first.
.venv/rllib/ready: $(EVERYTHING)
	$(BIN)/python -m venv --without-pip .venv/rllib
	$(BIN)/python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> "$$(.venv/rllib/bin/python -c 'import site; print(site.getsitepackages()[0])')/first.pth"
	.venv/rllib/bin/python -m pip install --quiet --no-compile -c constraints.txt "ray[rllib]"
	touch $@
