PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
BUILT := expwidgets/static/labextension
EXTENSION := .venv/share/jupyter/labextensions/expwidgets

.PHONY: lab test lint js notebooks screenshots browser extension

# Set up .venv and open the tour. LAB_OPTIONS go to JupyterLab.
lab: extension
	$(BIN)/expwidgets demo notebooks $(LAB_OPTIONS)

# The unit, property, notebook, browser and installation tests.
test: extension browser
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile $(PYTEST_OPTIONS)

# Needs Node. Fails too if the committed bundles are not what js/ builds.
lint: $(READY) js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	cd js && npm run --silent check && npm --silent test
	git diff --exit-code --stat -- expwidgets/static
	test -z "$$(git ls-files --others expwidgets/static)"

js: js/node_modules/.package-lock.json
	cd js && npm run --silent build

# Run the notebooks and store each view's snapshot, picture and text.
notebooks: $(READY)
	$(BIN)/python scripts/run_notebooks.py notebooks/*.ipynb

screenshots: $(READY) browser
	PYTHONPATH=tests $(BIN)/python scripts/screenshots.py docs/images

# An editable install copies the JupyterLab extension only once. This keeps that copy current.
extension: $(READY)
	mkdir -p $(EXTENSION)
	cp -R $(BUILT)/. $(EXTENSION)

browser: $(READY)
	@command -v chromium || command -v chromium-browser || $(BIN)/playwright install chromium \
		|| echo "No Chromium could be installed, so the browser tests will be skipped."

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "expwidgets needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	@echo "Setting up .venv. The first time takes a few minutes."
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

js/node_modules/.package-lock.json: js/package-lock.json
	cd js && npm ci
