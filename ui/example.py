"""Loading the example site into the project."""

from typing import Any

from qgis.core import QgsProcessing, QgsProject, QgsReferencedRectangle
from qgis.PyQt.QtCore import Qt
from qgis.utils import OverrideCursor

# The true surface is left out: a dialog could take it for the DEM.
LAYERS = ("BOREHOLES", "INTERVALS", "OUTCROPS", "ALIGNMENT", "PILES", "DEM")


def load_example(iface: Any) -> dict[str, Any]:
    """Add the site as temporary layers, zoom to it, and return the parameters that map it."""
    import processing

    outputs = {f"OUTPUT_{name}": QgsProcessing.TEMPORARY_OUTPUT for name in LAYERS}
    project = QgsProject.instance()
    before = set(project.mapLayers())
    with OverrideCursor(Qt.CursorShape.WaitCursor):
        results = processing.runAndLoadResults("rockhead:examplesite", outputs)
    added = [layer for key, layer in project.mapLayers().items() if key not in before]
    dem = next(layer for layer in added if layer.source() == results["OUTPUT_DEM"])
    # Results are loaded just above the active layer, and dialogs start on it.
    iface.setActiveLayer(project.mapLayer(results["OUTPUT_BOREHOLES"]))
    if not before:
        project.setCrs(dem.crs())
    iface.mapCanvas().setReferencedExtent(QgsReferencedRectangle(dem.extent(), dem.crs()))
    iface.mapCanvas().refresh()
    return {
        "INPUT": results["OUTPUT_BOREHOLES"],
        "DEPTH_FIELD": "depth",
        "REACHED_FIELD": "reached_rock",
        "GROUND_FIELD": "ground_level",
        "ID_FIELD": "hole_id",
        "DEM": dem.id(),
        "OUTCROPS": results["OUTPUT_OUTCROPS"],
    }
