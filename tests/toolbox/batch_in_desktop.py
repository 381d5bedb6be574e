"""Run by `qgis --code`: fills the real batch dialog from the JSON job in ROCKHEAD_BATCH, and presses Run."""

import json
import os
import traceback
from pathlib import Path

from qgis import utils
from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QTextEdit

JOB = Path(os.environ["ROCKHEAD_BATCH"])


def finish(**outcome):
    JOB.with_name("outcome.json").write_text(json.dumps(outcome))
    os._exit(0)


def listed():
    return [algorithm.id() for algorithm in QgsApplication.processingRegistry().algorithms()]


def run_batch():
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog

    job = json.loads(JOB.read_text())
    utils.loadPlugin("rockhead")
    utils.startPlugin("rockhead")
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(job["algorithm"])
    dialog = BatchAlgorithmDialog(algorithm, utils.iface.mainWindow())
    dialog.mainWidget().load_batch_file_3_40_version(job)
    dialog.mainWidget().checkLoadLayersOnCompletion.setChecked(True)
    dialog.show()
    dialog.runButton().click()

    def finish_when_idle():
        if not dialog.runButton().isEnabled():
            QTimer.singleShot(200, finish_when_idle)
            return
        layers = [layer.source() for layer in QgsProject.instance().mapLayers().values()]
        log, before = dialog.findChild(QTextEdit, "txtLog").toPlainText(), listed()
        utils.unloadPlugin("rockhead")
        finish(layers=layers, log=log, listed=before, listed_after_unload=listed())

    finish_when_idle()


def start():
    try:
        run_batch()
    except Exception:
        finish(log=traceback.format_exc())


QTimer.singleShot(0, start)
