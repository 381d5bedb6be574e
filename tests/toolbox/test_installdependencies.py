"""Real pip, on wheels made here. Nothing is downloaded."""

import http.server
import importlib
import os
import sys
import threading
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsNetworkAccessManager, QgsProcessingException, QgsProcessingFeedback
from qgis.PyQt.QtNetwork import QNetworkProxy

from rockhead.algorithms import libraries
from rockhead.algorithms.errors import RockheadError
from rockhead.algorithms.toolbox.shared.algorithm import library_folder
from rockhead.algorithms.toolbox.shared.interpreter import find_python


@pytest.fixture
def want(qgis_app, monkeypatch, tmp_path):
    """`want("name")` makes Rockhead need another library."""
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def add(name, **settings):
        monkeypatch.setitem(libraries.LIBRARIES, name, libraries.Library(name, "1", **settings))

    return add


@pytest.fixture
def wheels(tmp_path):
    folder = tmp_path / "roues à part"
    folder.mkdir()
    return folder


def wheel(folder, name, version, requires=(), code=""):
    info = f"{name}-{version}.dist-info"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{name}.py", f"__version__ = '{version}'\n{code}")
        archive.writestr(f"{info}/METADATA", "\n".join(lines + [f"Requires-Dist: {r}" for r in requires]))
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")


def contents():
    return set(library_folder().glob("*"))


def test_it_picks_versions_that_fit_and_adds_only_what_is_missing(run, want, wheels):
    wheel(wheels, "numpy", "99.0")
    wheel(wheels, "auger", "2.0", ["numpy>=99"])
    wheel(wheels, "auger", "1.0", ["numpy", "casing"])
    wheel(wheels, "casing", "1.0")
    want("auger")
    assert run("installdependencies", WHEELS=wheels)["INSTALLED"] == "auger==1.0,casing==1.0"
    assert Path(importlib.import_module("auger").__file__).parent == Path(sys.path[-1])
    assert Path(sys.path[-1]).parent == library_folder()
    assert importlib.metadata.version("numpy") == np.__version__
    assert run("installdependencies", WHEELS=wheels)["INSTALLED"] == ""

    wheel(wheels, "rig", "1.0", ["numpy>=99", "casing"])
    want("rig", needs=("casing",))
    assert run("installdependencies", WHEELS=wheels)["INSTALLED"] == "rig==1.0"


@pytest.mark.parametrize(
    ("name", "requires", "code", "cause"),
    [
        ("other", [], "", "no wheel.*bailer"),
        ("bailer", ["numpy>=99"], "", "no version fits"),
        ("bailer", [], "raise OSError('a part is absent')", "do not load.*a part is absent"),
    ],
)
def test_a_failure_says_why_and_leaves_nothing(run, want, wheels, name, requires, code, cause):
    wheel(wheels, name, "1.0", requires, code)
    want("bailer")
    before = contents()
    with pytest.raises(QgsProcessingException, match=f"Nothing was installed.*{cause}"):
        run("installdependencies", WHEELS=wheels)
    assert contents() == before


def test_cancelling_stops_it_and_leaves_nothing(run, want, wheels):
    wheel(wheels, "sampler", "1.0", code="import time; time.sleep(600)")
    want("sampler")
    before, feedback = contents(), QgsProcessingFeedback()
    feedback.progressChanged.connect(lambda done: done >= 90 and threading.Timer(1, feedback.cancel).start())
    start = time.monotonic()
    assert not run("installdependencies", feedback, WHEELS=wheels)
    assert time.monotonic() - start < 300
    assert contents() == before


def test_it_goes_through_the_proxy_set_in_qgis(run, want, monkeypatch):
    logins = []

    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_CONNECT(self):
            logins.append(self.headers["Proxy-Authorization"])
            self.send_error(407)

    want("packer")
    manager = QgsNetworkAccessManager.instance()
    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("PIP_INDEX_URL", f"https://127.0.0.1:{server.server_port}/simple")
        monkeypatch.setenv("no_proxy", "")
        proxy = QNetworkProxy(QNetworkProxy.ProxyType.HttpProxy, "127.0.0.1", server.server_port, "a", "b@c")
        manager.setFallbackProxyAndExcludes(proxy, [], [])
        try:
            with pytest.raises(QgsProcessingException, match="the proxy failed"):
                run("installdependencies")
        finally:
            manager.setFallbackProxyAndExcludes(QNetworkProxy(), [], [])
            server.shutdown()
    assert set(logins) == {"Basic YTpiQGM="}


def test_a_run_names_the_packages_that_it_lacks(run, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "rasterio", None)
    with pytest.raises(QgsProcessingException, match=r"\(rasterio\).*installdependencies"):
        run("examplesite", OUTPUT_DEM=tmp_path / "dem.tif")


@pytest.mark.parametrize(
    ("code", "cause"),
    [("__version__ = '0.9'", "1 or later"), ("raise ValueError('dtype size')", "does not load.*dtype size")],
)
def test_an_old_or_broken_library_is_named(want, monkeypatch, tmp_path, code, cause):
    (tmp_path / "reamer.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    want("reamer")
    with pytest.raises(RockheadError, match=f"reamer.*{cause}"):
        libraries.require("reamer")
    sys.modules.pop("reamer", None)


@pytest.mark.parametrize(
    ("executable", "prefix", "python"),
    [
        ("bin/qgis-ltr-bin.exe", "apps/Python312", "apps/Python312/python.exe"),
        ("Contents/MacOS/QGIS", "Contents/Frameworks", "Contents/MacOS/python"),
        ("Contents/MacOS/QGIS", "Contents/MacOS", "Contents/MacOS/bin/python3"),
        ("usr/bin/qgis.bin", "usr", "usr/bin/python3.12"),
    ],
)
def test_python_is_found_in_each_layout_of_qgis(tmp_path, executable, prefix, python):
    for name in (executable, python):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert find_python(tmp_path / executable, tmp_path / prefix, "3.12") == tmp_path / python
