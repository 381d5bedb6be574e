"""The style of a volume of strata."""

from collections.abc import Sequence

from qgis.core import QgsPalettedRasterRenderer, QgsRasterLayer
from qgis.PyQt.QtGui import QColor


def volume(layer: QgsRasterLayer, names: Sequence[str], colours: Sequence[str]) -> None:
    """It shows the middle level. The palette serves every band."""
    classes = [
        QgsPalettedRasterRenderer.Class(number, QColor(colour), name)
        for number, (name, colour) in enumerate(zip(names, colours, strict=True), 1)
    ]
    layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), (layer.bandCount() + 1) // 2, classes))
