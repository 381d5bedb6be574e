"""What every Rockhead algorithm has in common.

QGIS imports the algorithms when it starts, and they must load with no scientific library installed.
So they import `products`, `models` and `geodata` inside `execute`.
"""

from pathlib import Path
from typing import Any, ClassVar

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ....ui.dialog import guided_dialog
from ....ui.words import tr
from ... import libraries
from ...errors import Cancelled, RockheadError
from ...progress import Progress
from .destinations import check_writable
from .run import Run

RESOURCES = Path(__file__).parents[3] / "resources"


def icon_path(name: str) -> str:
    return str(RESOURCES / "icons" / f"{name}.svg")


def library_folder() -> Path:
    return libraries.private_folder(Path(QgsApplication.qgisSettingsDirPath()))


class RockheadAlgorithm(QgsProcessingAlgorithm):
    """Its id is its module's name, and its help is `resources/help/<id>.html`.

    A subclass sets `group_id` and `libraries`, and defines `displayName`, `initAlgorithm` and `execute`.
    """

    group_id: ClassVar[str]
    libraries: ClassVar[tuple[str, ...]] = ()  # the import names of those that every run needs

    def execute(self, run: Run) -> dict[str, Any]:
        raise NotImplementedError

    def name(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    def groupId(self) -> str:
        return self.group_id

    def group(self) -> str:
        return {
            "prepare": tr("Prepare"),
            "map": tr("Map"),
            "use": tr("Use a model"),
            "check": tr("Check"),
            "setup": tr("Set up"),
        }[self.group_id]

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return icon_path(self.group_id)

    def shortHelpString(self) -> str:
        page = tr((RESOURCES / "help" / f"{self.name()}.html").read_text(encoding="utf-8"))
        # The dialog starts a paragraph at every line break.
        return " ".join(page.split()).replace("</p> ", "</p>\n")

    def createInstance(self) -> "RockheadAlgorithm":
        return type(self)()

    def createCustomParametersWidget(self, parent: Any = None) -> Any:
        return guided_dialog(self, parent)

    def add(
        self, parameter: QgsProcessingParameterDefinition, help_text: str, advanced: bool = False
    ) -> None:
        parameter.setHelp(help_text)
        if advanced:
            parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
        self.addParameter(parameter)

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        run = Run(self, parameters, context, feedback or QgsProcessingFeedback())
        try:
            _load(self.libraries, run.progress)
            check_writable(run)
            return self.execute(run)
        except RockheadError as error:
            raise QgsProcessingException(str(error)) from None
        except ModuleNotFoundError as error:
            # Only some runs need it: a report needs matplotlib, and a saved model may need xgboost.
            absent = libraries.missing()
            if (error.name or "").partition(".")[0] not in absent:
                raise
            raise QgsProcessingException(str(libraries.missing_error(absent))) from None
        except Cancelled:
            return {}


def _load(names: tuple[str, ...], progress: Progress) -> None:
    libraries.activate(library_folder())
    # Merely importing pyproj makes a context, which must be held even if the run then stops.
    if "pyproj" in names and not libraries.missing(names):
        libraries.require("numpy", "pyproj")
        from ...geodata.crs import hold_context

        hold_context()
    progress.wait_for(lambda: libraries.require(*names))  # the first time, this takes seconds
