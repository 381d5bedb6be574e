# The environment lives outside the checkout: QGIS cannot be activated in a path with spaces,
# and the checkout may be a profile's plugin folder. Its name follows environment.yml.
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
CACHE ?= $(HOME)/.cache/rockhead
ENV ?= $(CACHE)/env-$(firstword $(shell cksum environment.yml))
RUN = tests/in-env.sh "$(ENV)"
NEED_CONDA = @test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda first."; exit 1; }
SITES ?= ../shared/sites

.PHONY: env test lint demo package reference translation test-install benchmark speed

env: $(ENV)/.complete

$(ENV)/.complete:
	$(NEED_CONDA)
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

package: env
	$(RUN) bandit --quiet --recursive __init__.py plugin.py algorithms ui
	$(RUN) python tests/package.py build

# make translation LOCALE=fr: update the file to translate, and compile what has been translated.
translation: env
	@test -n "$(LOCALE)" || { echo "Name the language, as in: make translation LOCALE=fr"; exit 1; }
	$(RUN) python tests/translation.py "resources/i18n/rockhead_$(LOCALE).ts"

# QGIS as conda-forge gives it, with nothing added
BARE_3.40 = qgis=3.40 python=3.11 numpy=1.26
BARE_3.44 = qgis=3.44 python=3.12

$(CACHE)/bare-%/.complete:
	$(NEED_CONDA)
	rm -rf "$(@D)"
	"$(CONDA)" create --yes --prefix "$(@D)" --override-channels --channel conda-forge $(BARE_$*) "sqlite>=3.50"
	touch "$@"

test-install: $(CACHE)/bare-3.40/.complete $(CACHE)/bare-3.44/.complete
	tests/in-env.sh "$(CACHE)/bare-3.40" python tests/bare_qgis.py
	tests/in-env.sh "$(CACHE)/bare-3.44" python tests/bare_qgis.py

reference: env
	$(RUN) python tests/reference.py

speed: env
	$(RUN) python tests/benchmarks/speed.py --sites "$(SITES)"

# make benchmark SITES=folder NAME=strata: the others are design_levels and suggestions.
NAME = accuracy
benchmark: env
	$(RUN) python tests/benchmarks/$(NAME).py "$(SITES)" $(OPTIONS)
