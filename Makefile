PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: pdf bench serve replay facts fuzz book test links lint lock importable vocabulary

book: $(READY)  ## Build the checked book into _build/html
	$(BIN)/dagclock build . --out _build/html

serve: $(READY)  ## Serve the book on this computer; check, rebuild and reload on each save. Option: PORT=8001
	$(BIN)/dagclock serve . $(if $(PORT),--port $(PORT))

pdf: $(READY)  ## Print the whole book to _build/book.pdf, and build a site that offers it
	DAGCLOCK_PDF=book.pdf $(BIN)/dagclock build . --out _build/html
	$(BIN)/python -m tools.pdf _build/html _build/book.pdf
	cp _build/book.pdf _build/html/

bench: $(READY)  ## Measure everything against its peer. Option: ONLY="book library"
	$(BIN)/python -m benchmarks $(ONLY)

test: lint book  ## Run every check
	$(BIN)/pytest -n 2 --dist loadgroup

replay: $(READY)  ## Replay the book on real Airflow. Options: ONLY="05 story.json" AIRFLOW="3.1 3.4" or latest
	$(BIN)/python -m tests.airflow.replay $(ONLY) $(if $(AIRFLOW),--airflow "$(AIRFLOW)")

facts: $(READY)  ## Try the book's changed facts on real Airflow. Options: ONLY="a_file a_fact" AIRFLOW="3.1 3.4" or latest
	$(BIN)/python -m tests.airflow.facts $(ONLY) $(if $(AIRFLOW),--airflow "$(AIRFLOW)")

fuzz: $(READY)  ## Compare the simulator with real Airflow on random inputs. Options: AIRFLOW=3.1 FUZZ="--help"
	$(BIN)/python -m tests.airflow.fuzz $(FUZZ) $(if $(AIRFLOW),--airflow "$(AIRFLOW)")

links: $(READY)  ## Check that the book's outside links, and their anchors, still exist
	$(BIN)/jupyter-book build . --builder linkcheck --path-output _build/links

lint: $(READY) node_modules/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	npm run --silent lint

node_modules/ready: package-lock.json
	@command -v npm > /dev/null \
		|| { apt-get update -qq && apt-get install -qq --no-install-recommends npm; } 2> /dev/null \
		|| { echo "The explorer's checks need npm. Install Node.js, and try again." >&2; exit 1; }
	npm ci --no-audit --no-fund
	touch $@

lock: $(READY)  ## Pin the dependencies of pyproject.toml in requirements.txt
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command "make lock" pyproject.toml -o requirements.txt
	echo "-e ." >> requirements.txt

importable: $(READY)  ## List the names that each release of Airflow can import, and the arguments of its operators
	$(BIN)/python -m tests.airflow.importable

vocabulary: $(READY)  ## List the names, settings and commands that the book's prose may use
	$(BIN)/python -m tests.airflow.vocabulary

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $$(grep '^uv==' requirements.txt)
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.txt
	$(BIN)/python -m compileall -q src
	touch $@
