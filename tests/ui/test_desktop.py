"""The real desktop on a virtual screen, from the ZIP to styled layers."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import package
import pytest

from support import ROOT

pytestmark = pytest.mark.skipif(
    not (shutil.which("xvfb-run") and shutil.which("xauth")),
    reason="the desktop needs a virtual screen: install the system packages xvfb and xauth",
)

# What a new profile would fetch from the internet
OFFLINE = r"""
[app]
news-feed\items\httpsfeedqgisorg\disabled=true
[fonts]
downloadMissingFonts=false
[plugin-manager]
automatically-check-for-updates=false
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desktop")
    package.build(folder)
    settings = folder / "settings.ini"
    settings.write_text(OFFLINE)
    unwanted = ("QGIS_CUSTOM_CONFIG_PATH", "QGIS_PLUGINPATH")
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    environment |= {"QT_QPA_PLATFORM": "xcb", "ROCKHEAD_SESSION": str(folder)}
    screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1400x900x24"]
    qgis = ["qgis", "--nologo", "--noversioncheck", "--lang", "en", "--profiles-path", folder]
    qgis += ["--globalsettingsfile", settings, "--code", Path(__file__).with_name("desktop_session.py")]
    command = [*screen, "timeout", "900", *qgis]
    done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, check=False)
    assert (folder / "session.json").exists(), done.stderr
    session = json.loads((folder / "session.json").read_text())
    assert not session["error"], f"{session['error']}: see the screenshots in {folder}"
    return session


def test_the_plugin_runs_from_the_zip(seen):
    assert not Path(seen["plugin"]).is_relative_to(ROOT)


def test_the_message_bar_offers_to_install_until_nothing_is_missing(seen):
    assert "smogn" in seen["offer"]
    assert seen["offer_opens"] == "rockhead:installdependencies"
    assert seen["installed"]
    assert seen["offers_left"] == 0


def test_the_example_is_ready_to_run_and_its_maps_arrive_styled_and_in_order(seen):
    assert seen["succeeded"]
    maps = ["Distance to a hole", "Rockhead level", "Depth to rock", "Uncertainty (SD)"]
    assert seen["layers"][:5] == [
        ["Checked boreholes", "QgsRuleBasedRenderer"],
        *([name, "QgsSingleBandPseudoColorRenderer"] for name in maps),
    ]


def test_further_runs_succeed(seen):
    assert seen["further_runs"] == [True, True]


def test_the_toolbar_opens_the_main_job_and_the_menu_every_algorithm(seen):
    toolbox = {path.stem for path in (ROOT / "algorithms" / "toolbox").glob("*.py")} - {
        "__init__",
        "provider",
    }
    assert seen["dialogs"][0] == "nxgboost"
    assert toolbox <= set(seen["dialogs"][1:])


def test_unloading_leaves_nothing(seen):
    assert seen["left_after_unloading"] == 0
