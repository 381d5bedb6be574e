"""The manual: its commands run, its links lead somewhere, and its reference is the code's."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

import ags_text
import pytest
import reference
from osgeo import gdal

import support
from support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# Added to the commands, so that they do less of the same work
QUICKER = {"examplesite": ["HOLES=30"], "strata": ["KERNEL=1"], "validate": ["FOLDS=2"]}


def blocks(page, language):
    return [code for kind, code in FENCED.findall(page.read_text("utf-8")) if kind == language]


def commands(page):
    """Its `qgis_process run` lines, but for those that need the network."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [
        line for line in lines if line.startswith("qgis_process run") and "installdependencies" not in line
    ]


def pages_with(find):
    # test_mapsheets.py runs the scripts of batches.md, and compares their maps.
    return [pytest.param(page, id=page.name) for page in PAGES if find(page) and page.name != "batches.md"]


@pytest.fixture(scope="module")
def small_site(qgis_app, tmp_path_factory):
    """The files that the pages name, from an example site with few holes and coarse cells."""
    site, run = tmp_path_factory.mktemp("site"), support.run_algorithm
    layers = {"BOREHOLES": "holes", "INTERVALS": "intervals", "ALIGNMENT": "tunnel", "PILES": "piles"}
    outputs = {f"OUTPUT_{name}": site / f"{stem}.gpkg" for name, stem in layers.items()}
    run("examplesite", HOLES=30, OUTPUT_DEM=site / "fine.tif", **outputs)
    gdal.Translate(str(site / "dem.tif"), str(site / "fine.tif"), xRes=50, yRes=50, resampleAlg="average")
    gdal.VectorTranslate(str(site / "holes.xlsx"), str(site / "holes.gpkg"))
    shutil.copy(site / "holes.gpkg", site / "picks.gpkg")
    holes = {"INPUT": site / "holes.gpkg", "DEPTH_FIELD": "depth", "REACHED_FIELD": "reached_rock"}
    run("kriging", DEM=site / "dem.tif", OUTPUT_MODEL=site / "site.rockhead", **holes)
    log = ags_text.geol(("BH1", 0, 4, "Firm brown CLAY"), ("BH1", 4, 9, "Strong grey SANDSTONE"))
    (site / "ags").mkdir()
    (site / "ags" / "one.ags").write_text(ags_text.ags4(ags_text.loca(("BH1", 325000, 673000, 50)), log))
    return site


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return support.plugin_environment(tmp_path_factory.mktemp("profile"))


@pytest.fixture
def folder(small_site, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(small_site, tmp_path / "site"))


@pytest.mark.parametrize("page", pages_with(commands))
def test_the_commands_write_the_files_that_they_name(page, folder, environment):
    for command in commands(page):
        words = shlex.split(command, comments=True)
        words += QUICKER.get(words[2].removeprefix("rockhead:"), [])
        # A graphical model's outputs are in lower case.
        outputs = [Path(word.partition("=")[2]) for word in words if re.match(r"(OUTPUT\w*|[a-z_]+)=", word)]
        for path in outputs:
            path.unlink(missing_ok=True)
        done = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        assert outputs and all(path.stat().st_size for path in outputs), command


@pytest.mark.parametrize("page", pages_with(lambda page: blocks(page, "python")))
def test_the_python_runs_and_prints_its_answer(page, folder, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert re.search(r"\d", capsys.readouterr().out)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_images_lead_somewhere(page):
    links = [urlsplit(link) for link in re.findall(r'(?:\]\(|src=")([^)"\s]+)', prose(page))]
    for link in (link for link in links if not link.scheme):
        target = page.parent / unquote(link.path) if link.path else page
        assert target.exists(), link.geturl()
        assert not link.fragment or link.fragment in anchors(target), link.geturl()


def test_the_reference_is_up_to_date(qgis_app):
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run `make reference`"
