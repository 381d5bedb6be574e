"""The ZIP meets the plugin repository's rules, and what is in it starts light."""

import configparser
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import package
import pytest
import translation

from rockhead.algorithms.libraries import LIBRARIES
from support import ROOT

START = """
import json, sys, time
from qgis.core import QgsApplication
application = QgsApplication([], True)
application.initQgis()
before = set(sys.modules)
import rockhead
plugin = rockhead.classFactory(None)
plugin.initProcessing()
import rockhead.ui.menu
rockhead.algorithms.libraries.missing()
names = {algorithm.name(): algorithm.displayName() for algorithm in plugin.provider.algorithms()}
print(json.dumps([sorted(set(sys.modules) - before), names]), flush=True)
import os; os._exit(0)
"""


@pytest.fixture
def plugin(tmp_path):
    with zipfile.ZipFile(package.build(tmp_path)) as archive:
        archive.extractall(tmp_path / "plugins")
    return tmp_path / "plugins" / "rockhead"


def start(plugin, **variables):
    """The modules that starting imports, and the algorithms' names."""
    environment = {**os.environ, "QGIS_CUSTOM_CONFIG_PATH": str(plugin.parents[1]), **variables}
    command = [sys.executable, "-c", START]
    done = subprocess.run(command, cwd=plugin.parent, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_zip_holds_the_whole_plugin_and_nothing_else(tmp_path):
    path = package.build(tmp_path)
    assert path.stat().st_size < 20e6
    with zipfile.ZipFile(path) as archive:
        names = {Path(name).relative_to("rockhead") for name in archive.namelist()}
    resources = {path.relative_to(ROOT) for path in ROOT.glob("resources/**/*") if path.is_file()}
    assert {Path("LICENSE"), Path("metadata.txt"), Path("__init__.py"), *resources} <= names
    assert not [
        name for name in names if any(part.startswith((".", "__pyc", "tests")) for part in name.parts)
    ]
    assert not {name.suffix for name in names} & {".pyc", ".so", ".dll", ".exe", ".sh", ".toml", ".yml"}


def test_the_metadata_has_what_the_repository_requires(plugin):
    metadata = configparser.ConfigParser()
    metadata.read(plugin / "metadata.txt", encoding="utf-8")
    general = dict(metadata["general"])
    required = "name description about version qgisminimumversion author email repository tracker homepage"
    assert all(general[name] for name in required.split())
    assert (plugin / general["icon"]).is_file()


def test_starting_imports_no_scientific_library(plugin):
    modules, names = start(plugin)
    assert {"nxgboost", "installdependencies"} <= set(names)
    assert not {module.partition(".")[0] for module in modules} & {*LIBRARIES, "lightgbm", "osgeo"}


def test_a_translation_is_used_and_survives_an_update(plugin):
    path = plugin / "resources" / "i18n" / "rockhead_fr.ts"
    translation.update(path)
    source = "<source>Install missing libraries</source>"
    head, tail = path.read_text(encoding="utf-8").split(source)
    tail = tail.replace('<translation type="unfinished" />', "<translation>Compléter</translation>", 1)
    path.write_text(head + source + tail, encoding="utf-8")
    translation.update(path)
    assert start(plugin, LC_ALL="fr_FR.UTF-8")[1]["installdependencies"] == "Compléter"
