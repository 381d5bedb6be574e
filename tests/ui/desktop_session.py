"""A new user's first session, which `qgis --code` runs inside the desktop. See test_desktop.py.

It leaves what it saw in session.json, and screenshots, in the folder that ROCKHEAD_SESSION names.
"""

import json
import os
import sys
import time
import traceback
from pathlib import Path

import pyplugin_installer
from qgis.core import QgsApplication, QgsProject
from qgis.gui import QgsProcessingAlgorithmDialogBase
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QApplication, QPushButton
from qgis.utils import iface, unloadPlugin

FOLDER = Path(os.environ["ROCKHEAD_SESSION"])
seen = {}


def later(act):
    """A dialog keeps its caller waiting, so it is opened from the event loop."""
    QTimer.singleShot(0, act)


def dialog():
    shown = (widget for widget in QApplication.topLevelWidgets() if widget.isVisible())
    return next((widget for widget in shown if isinstance(widget, QgsProcessingAlgorithmDialogBase)), None)


def pause(seconds):
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


def menus():
    return [action.menu() for action in iface.pluginMenu().actions() if action.text() == "Rockhead"]


def entries():
    return {action.text(): action for action in menus()[0].actions() if action.text()}


def toolbar_buttons():
    return [action for action in iface.pluginToolBar().actions() if action.text() == "Map rockhead"]


def offers():
    return [item for item in iface.messageBar().items() if item.title() == "Rockhead"]


def photograph(widget, name):
    widget.grab().save(str(FOLDER / f"{name}.png"))


def press_run():
    finished = []
    dialog().algorithmFinished.connect(lambda success, _results: finished.append(success))
    later(dialog().runButton().click)
    yield lambda: finished
    yield pause(2)
    return finished[0]


def install_plugin():
    iface.mainWindow().setGeometry(0, 0, 1400, 900)
    # As in a stock QGIS, a library cannot be found.
    sys.modules["smogn"] = None
    pyplugin_installer.instance().installFromZipFile(str(next(FOLDER.glob("*.zip"))))
    yield menus
    seen["plugin"] = sys.modules["rockhead"].__file__
    seen["menu"] = list(entries())
    seen["offer"] = offers()[0].text()
    yield pause(0.5)
    photograph(iface.mainWindow(), "offer")


def accept_offer():
    later(offers()[0].findChild(QPushButton).click)
    yield dialog
    seen["offer_opens"] = dialog().algorithm().id()
    photograph(dialog(), "install")
    del sys.modules["smogn"]
    seen["installed"] = yield from press_run()
    dialog().close()
    yield pause(0.5)
    seen["offers_left"] = len(offers())


def map_example():
    later(entries()["Open example"].trigger)
    yield dialog
    dialog().resize(1000, 800)
    yield pause(1)
    photograph(iface.mainWindow(), "example")
    photograph(dialog(), "dialog")
    seen["succeeded"] = yield from press_run()
    photograph(dialog(), "log")
    dialog().close()
    yield pause(1)
    photograph(iface.mainWindow(), "map")
    seen["layers"] = [
        (layer.name(), type(layer.renderer()).__name__)
        for layer in QgsProject.instance().layerTreeRoot().layerOrder()
    ]


def run_again():
    """QGIS reuses its threads, and a library that assumes otherwise crashes it."""
    later(entries()["Slope, aspect and curvature…"].trigger)
    yield dialog
    dialog().setParameters({"DEM": QgsProject.instance().mapLayersByName("Example DEM")[0].id()})
    seen["further_runs"] = [(yield from press_run()), (yield from press_run())]
    dialog().close()
    yield lambda: not dialog()


def open_every_dialog():
    seen["dialogs"] = []
    for action in [*toolbar_buttons(), *list(entries().values())[1:]]:
        later(action.trigger)
        yield dialog
        dialog().resize(1000, 800)
        yield pause(0.2)
        seen["dialogs"].append(dialog().algorithm().name())
        photograph(dialog(), f"dialog-{dialog().algorithm().name()}")
        dialog().close()
        yield lambda: not dialog()


def session():
    """Each value yielded is a condition to wait for."""
    for stage in (install_plugin, accept_offer, map_example, run_again, open_every_dialog):
        seen["stage"] = stage.__name__
        yield from stage()
    unloadPlugin("rockhead")
    provider = QgsApplication.processingRegistry().providerById("rockhead")
    seen["left_after_unloading"] = len(menus()) + len(toolbar_buttons()) + (provider is not None)


def finish(error=None):
    (FOLDER / "session.json").write_text(json.dumps(seen | {"error": error}))
    os._exit(0)  # QGIS would ask about saving the project


def proceed(steps, ready, deadline):
    if ready():
        ready = next(steps, None) or finish()
    elif time.monotonic() > deadline:
        photograph(QApplication.activeWindow() or iface.mainWindow(), "stuck")
        finish(f"Stuck in {seen['stage']}")
    QTimer.singleShot(100, lambda: proceed(steps, ready, deadline))


sys.excepthook = lambda *error: finish("".join(traceback.format_exception(*error)))
later(lambda: proceed(session(), pause(1), time.monotonic() + 800))
