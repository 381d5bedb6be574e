"""What the tests, benchmarks and demo share. Importing it makes the checkout importable as `rockhead`."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"

_spec = importlib.util.spec_from_file_location("rockhead", ROOT / "__init__.py")
sys.modules["rockhead"] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules["rockhead"])

_alive = []  # QGIS crashes if Python collects the application or the plugin


def start_qgis(profile):
    """Real QGIS with Processing and the plugin, in a throw-away profile."""
    os.environ["QGIS_CUSTOM_CONFIG_PATH"] = str(profile)
    from qgis.core import QgsApplication

    application = QgsApplication([], True)
    application.initQgis()
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = sys.modules["rockhead"].classFactory(None)
    plugin.initProcessing()
    _alive.extend([application, plugin])
    return application


def run_algorithm(name, feedback=None, context=None, **parameters):
    import processing

    parameters = {key: str(value) if isinstance(value, Path) else value for key, value in parameters.items()}
    return processing.run(f"rockhead:{name}", parameters, feedback=feedback, context=context)


def plugin_environment(folder):
    """Environment variables for a `qgis_process` that has this checkout enabled, in a profile in `folder`."""
    plugins = Path(folder) / "plugins"
    plugins.mkdir(parents=True, exist_ok=True)
    if not (plugins / "rockhead").exists():
        (plugins / "rockhead").symlink_to(ROOT)
    environment = {**os.environ, "QGIS_PLUGINPATH": str(plugins), "QGIS_CUSTOM_CONFIG_PATH": str(folder)}
    enable = ["qgis_process", "plugins", "enable", "rockhead"]
    subprocess.run(enable, env=environment, capture_output=True, check=False)
    return environment


def qgis_process(environment, name, **parameters):
    """The finished process. With `--json`, its output has the results under "results"."""
    arguments = [f"{key}={value}" for key, value in parameters.items()]
    command = ["qgis_process", "--json", "run", f"rockhead:{name}", "--", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def boreholes(xy, ground, depth, reached=True, surroundings=None):
    """A table of holes from plain arrays."""
    import numpy as np

    from rockhead.algorithms.geodata.boreholes import Boreholes, NoSurroundings

    count = len(xy)
    return Boreholes(
        ids=np.arange(count).astype(str),
        xy=np.asarray(xy, float),
        ground=np.full(count, ground, float),
        depth=np.full(count, depth, float),
        reached=np.full(count, reached, bool),
        outcrop=np.zeros(count, bool),
        surroundings=surroundings or NoSurroundings(),
    )
