# One build folder for every checkout: a cold build is slow.
export CARGO_TARGET_DIR ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/applenotes-build/target
# Apple's make 3.81 does not look a plain command up in this PATH, so recipes go through env.
export PATH := $(PATH):$(HOME)/.cargo/bin

DEMO := $(CARGO_TARGET_DIR)/debug/applenotes --demo
CACHE := $(abspath $(CARGO_TARGET_DIR)/..)
VENV := $(CACHE)/venv
PYTHON := $(VENV)/bin/python
# The evaluation sets and their tools, which are not part of this repository. See CONTRIBUTING.md.
SHARED ?= ../shared
WORK ?= $(CACHE)/bench
BENCH := PYTHONPATH=$(SHARED)/tools $(PYTHON)
BINARY := $(CARGO_TARGET_DIR)/release/applenotes
CLIENT_TOOLS := $(CACHE)/client-tools
INSTALL_ROOT := $(or $(CARGO_INSTALL_ROOT),$(CARGO_HOME),$(HOME)/.cargo)
DIST_TOOLS := $(CACHE)/dist-tools
PACKAGER := env PATH="$(DIST_TOOLS)/bin:$$PATH" python -B

.PHONY: demo test install dist tools build release generate screenshot lint-python lint-javascript lint-shell
.PHONY: bench-embedding bench-speed bench-discover relevance fit fit-secrets fit-names
.PHONY: check-masking check-pdf check-documents check-sdk check-web check-llm check-writes check-arm check-clients check-install

demo: build
	$(DEMO) index
	$(DEMO) search --limit 3 "why am I exhausted all the time?"

test:
	@scripts/install-tools node python3 tesseract
	env cargo test --locked

install: tools
	env cargo install --locked --path . --root "$(INSTALL_ROOT)"
	packaging/sign "$(INSTALL_ROOT)/bin/applenotes"

$(DIST_TOOLS)/ready: packaging/requirements.txt
	@scripts/install-tools python3 venv
	python3 -m venv $(DIST_TOOLS)
	$(DIST_TOOLS)/bin/pip install -q -r packaging/requirements.txt
	touch $@

dist: $(DIST_TOOLS)/ready
	@scripts/install-tools node npm
	$(PACKAGER) packaging/dist.py

tools:
	@scripts/install-tools

build: tools
	env cargo build --locked

release: tools
	env cargo build --locked --release --features bench --bins --examples

generate: tools
	APPLENOTES_GENERATE=1 cargo test --locked --lib generated

screenshot: build node_modules/ready
	@scripts/install-tools chromium
	$(DEMO) index
	node tests/web/screenshot.js $(CARGO_TARGET_DIR)/debug/applenotes docs/screenshot.png

node_modules/ready: package-lock.json
	@scripts/install-tools node npm
	npm ci --no-audit --no-fund
	touch $@

lint-javascript: node_modules/ready
	npx eslint .
	npx tsc -p .
	npx tsc -p src/app/scripts
	npx tsc -p packaging/npm

$(VENV)/ready: benches/requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install -q -r benches/requirements.txt
	touch $@

lint-python: $(VENV)/ready
	$(VENV)/bin/ruff check benches models packaging tests
	$(VENV)/bin/ruff format --check benches models packaging tests
	$(VENV)/bin/mypy benches models packaging

# Whatever runs on a Mac is POSIX sh, since its bash is 3.2.
lint-shell:
	@scripts/install-tools shellcheck
	shellcheck $$(git grep -lE '^#!.*sh$$')

bench-embedding: release $(VENV)/ready
	$(BENCH) benches/embedding.py $(BINARY) $(SHARED) $(WORK)
	$(BENCH) benches/reranking.py $(BINARY) $(SHARED) $(WORK)

bench-speed: release $(VENV)/ready
	$(BENCH) benches/speed.py $(BINARY) $(SHARED) $(WORK)
	$(BENCH) benches/search.py $(BINARY) $(SHARED) $(WORK)
	$(BENCH) benches/idle.py $(BINARY) $(SHARED) $(WORK)

bench-discover: release $(VENV)/ready
	$(BENCH) benches/discover.py $(BINARY) $(SHARED) $(WORK)
	$(BENCH) benches/people.py $(BINARY) $(SHARED) $(WORK)
	$(BENCH) benches/connections.py $(BINARY) $(SHARED) $(WORK)

relevance: release $(VENV)/ready
	$(BENCH) benches/everyday.py $(BINARY) $(SHARED) $(WORK)
	$(BENCH) benches/cases.py $(BINARY) $(SHARED) $(WORK)
	$(BENCH) benches/ranking.py $(BINARY) $(SHARED) $(WORK)
	$(BENCH) benches/formula.py $(BINARY) $(SHARED) $(WORK)
	$(BENCH) benches/passages.py $(BINARY) $(SHARED) $(WORK)

fit: release $(VENV)/ready
	$(BENCH) benches/fit.py $(BINARY) $(SHARED) $(WORK)

fit-secrets: release $(VENV)/ready
	$(BENCH) benches/fit_secrets.py $(BINARY) $(SHARED) $(WORK)

fit-names: release $(VENV)/ready
	$(BENCH) benches/fit_names.py $(BINARY) $(SHARED) $(WORK)

check-masking: release $(VENV)/ready
	$(BENCH) benches/masking.py $(BINARY) $(SHARED) $(WORK)

check-pdf: release $(VENV)/ready
	$(BENCH) benches/pdf_text.py $(BINARY) $(SHARED) $(WORK)

check-documents: build $(VENV)/ready
	$(BENCH) benches/documents.py $(CARGO_TARGET_DIR)/debug/applenotes $(SHARED) $(WORK)

check-sdk: build $(VENV)/ready
	$(BENCH) benches/sdk_client.py $(CARGO_TARGET_DIR)/debug/applenotes $(SHARED) $(WORK)

check-writes: tools
	env cargo test --locked --lib -- --ignored --nocapture write::
	env cargo test --locked --test it -- --ignored --nocapture --test-threads 3 random_writes::

check-arm: demo
	tests/arm/run

check-llm: tools
	env cargo test --locked --test it -- --ignored --nocapture llm::

check-web: node_modules/ready
	@scripts/install-tools chromium python3
	env cargo test --locked --test it -- --ignored --nocapture web::

$(CLIENT_TOOLS)/bin/actionlint:
	micromamba create -q -y -p $(CLIENT_TOOLS) -c conda-forge "nodejs>=22.19" actionlint

check-clients: export PATH := $(CLIENT_TOOLS)/bin:$(PATH)
check-clients: build $(VENV)/ready $(CLIENT_TOOLS)/bin/actionlint
	env npm install --prefix tests/clients --no-package-lock --no-audit --no-fund
	BINARY=$(CARGO_TARGET_DIR)/debug/applenotes PYTHON=$(PYTHON) node --test tests/clients/clients.test.js

check-install: dist
	$(PACKAGER) packaging/check_install.py $(WAYS)
