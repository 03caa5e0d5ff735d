PYTHON ?= python3
BIN := .venv/bin
# Extra arguments for the command, as in: make play ARGS="--world second-try"
ARGS ?=

.PHONY: play test lint pin contract

play: .venv/installed
	@$(BIN)/tablestage serve --open $(ARGS)

test: .venv/installed-convert
	$(BIN)/pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the AsyncAPI file from the message models, and the engine's Python stubs from its contract.
contract: .venv/installed-dev
	PATH="$(BIN):$$PATH" python -m grpc_tools.protoc -I .venv/typed tablestage/proto/system_engine.proto \
		$(foreach kind,python grpc_python mypy mypy_grpc,--$(kind)_out=.venv/typed)
	$(BIN)/python -m tablestage.proto.asyncapi > proto/asyncapi.json

# Rewrites constraints.txt from what is installed. Without its +cpu label, the pin of torch admits any build.
pin: .venv/installed-convert
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Tablestage needs Python 3.11 or later. Name one, as in: make play PYTHON=python3.12")'
	@echo "Installing Tablestage into .venv (once, about a minute)." >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable . >&2
	@touch $@

# mypy does not follow the editable install, so a link shows it the root folders as one package.
.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	mkdir -p .venv/typed && ln -sfn ../.. .venv/typed/tablestage
	@touch $@

# The speech tests convert their model, which needs torch. Pip prefers its CPU build wherever it is offered one.
.venv/installed-convert: .venv/installed-dev
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[whisper-convert]'
	@touch $@
