# The environment lives outside the checkout: QGIS cannot be activated in a path with spaces,
# and the checkout may be a profile's plugin folder. Its name follows environment.yml.
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
CACHE ?= $(HOME)/.cache/rockhead
ENV ?= $(CACHE)/env-$(firstword $(shell cksum environment.yml))
RUN = tests/in-env.sh "$(ENV)"
SITES ?= ../shared/sites

.PHONY: env test lint demo benchmark

env: $(ENV)/.complete

$(ENV)/.complete:
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda first."; exit 1; }
	rm -rf "$(ENV)"
	"$(CONDA)" env create --yes --prefix "$(ENV)" --file environment.yml
	touch "$@"

# mypy needs the package under its own name, whatever the checkout is called.
lint: env
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	mkdir -p build/typing && ln -sfn ../.. build/typing/rockhead
	cd build/typing && ../../$(RUN) mypy --config-file ../../pyproject.toml -p rockhead

test: lint
	$(RUN) pytest

demo: env
	$(RUN) python tests/demo.py build/demo

benchmark: env
	$(RUN) python tests/benchmarks/accuracy.py "$(SITES)"
