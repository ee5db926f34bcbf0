PYTHON ?= python3
BIN := .venv/bin
RUN ?= runs/demo-$(shell date +%Y%m%d-%H%M%S)
RUN := $(RUN)

.PHONY: demo test lint

demo: .venv/has-train
	$(BIN)/paleogym train stone_age --players 4 --minutes 1.5 --out $(RUN)
	$(BIN)/paleogym arena stone_age $(RUN) random random random --games 1000
	$(BIN)/paleogym arena stone_age $(RUN) heuristic heuristic heuristic --games 1000
	$(BIN)/paleogym bench stone_age --seconds 0.5

test: lint
	$(BIN)/pytest -q -n 2 --dist loadgroup

# mypy and import-linter cannot follow setuptools' package-dir, so they read a copy laid out as installed.
lint: .venv/has-train,web,peers,dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	tree=$$(mktemp -d) && trap 'rm -rf "$$tree"' EXIT && \
	cp -Rp envs "$$tree/paleogym" && cp -Rp agents app benchmarks training "$$tree/paleogym" && cd "$$tree" && \
	"$(CURDIR)/$(BIN)/mypy" --config-file "$(CURDIR)/pyproject.toml" --cache-dir "$(CURDIR)/.mypy_cache" -p paleogym && \
	"$(CURDIR)/$(BIN)/lint-imports" "$(CURDIR)/pyproject.toml" --no-cache --no-logo

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[$*]"
	touch $@
