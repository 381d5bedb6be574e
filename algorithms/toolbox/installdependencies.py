"""Installs the missing Python libraries. Nothing else in Rockhead installs anything."""

from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsProcessingOutputString, QgsProcessingParameterFile

from .. import libraries
from ..errors import RockheadError
from .shared.algorithm import RockheadAlgorithm, library_folder, tr
from .shared.run import Run


class Algorithm(RockheadAlgorithm):
    group_id = "setup"

    def displayName(self) -> str:
        return tr("Install missing libraries")

    def initAlgorithm(self, _configuration: Any = None) -> None:
        folder = Qgis.ProcessingFileParameterBehavior.Folder
        self.add(
            QgsProcessingParameterFile("WHEELS", tr("Folder of wheels"), folder, optional=True),
            tr("For a computer with no internet: install from the .whl files in this folder instead."),
        )
        self.addOutput(QgsProcessingOutputString("INSTALLED", tr("Packages installed")))
        self.addOutput(QgsProcessingOutputString("FOLDER", tr("Private folder")))

    def execute(self, run: Run) -> dict[str, Any]:
        from .shared.installation import install

        folder, installed = library_folder(), []
        if absent := libraries.missing():
            run.progress.say(f"Missing: {libraries.packages(absent)}.")
            installed = install(absent, folder, _wheels(run), run.progress)
            libraries.activate(folder)
            run.progress.say(f"Installed in {folder}. Rockhead is ready, with no need to restart QGIS.")
        else:
            run.progress.say("Nothing is missing, so nothing was installed.")
        return {"INSTALLED": ",".join(installed), "FOLDER": str(folder)}


def _wheels(run: Run) -> Path | None:
    if not run.given("WHEELS"):
        return None
    folder = Path(run.text("WHEELS"))
    if not any(folder.glob("*.whl")):
        raise RockheadError(
            f"There are no .whl files in {folder}: choose another folder, or none to download."
        )
    return folder
