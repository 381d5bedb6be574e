"""Styles for predicted points, section points and suggested holes."""

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsTextBufferSettings,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)

from .borehole_styles import cross, marker, set_rules
from .raster_styles import PURPLE_TO_ORANGE
from .words import tr

LIKELIEST_FACE = (
    "CASE WHEN p_rock >= max(p_mixed, p_soil) THEN 'rock' WHEN p_mixed >= p_soil THEN 'mixed' "
    "WHEN p_soil > 0 THEN 'soil' ELSE 'unknown' END"
)
FACE_COLOURS = {"rock": "#4d5b6b", "mixed": "#d55e00", "soil": "#f0dfb4"}


def _dot(colour: str) -> QgsMarkerSymbol:
    return QgsMarkerSymbol.createSimple({"color": colour, "size": "1.8", "outline_style": "no"})


def points(layer: QgsVectorLayer) -> None:
    """By the chance of rock above each point's level, in the probability map's colours."""
    classes = [("rock_depth IS NOT NULL", tr("Predicted"), "#2166ac")]
    if chance := next((name for name in ("probability", "probabilit") if name in layer.fields().names()), ""):
        bounds = ((0, 0.05), (0.05, 0.35), (0.35, 0.65), (0.65, 0.95), (0.95, 1))
        classes = [
            (
                f"{chance} >= {low}" + (f" AND {chance} < {high}" if high < 1 else ""),
                tr("{:g} to {:g} chance of rock above its level").format(low, high),
                colour,
            )
            for (low, high), colour in zip(bounds, PURPLE_TO_ORANGE, strict=True)
        ]
    rules = [
        (condition, label, marker("square", colour, 2, width=0.1)) for condition, label, colour in classes
    ]
    set_rules(layer, [*rules, ("ELSE", tr("No answer: see its reason"), cross())])


def section(layer: QgsVectorLayer) -> None:
    if layer.fields().lookupField("p_rock") < 0:
        layer.setRenderer(QgsSingleSymbolRenderer(_dot("#222222")))
        return
    labels = {
        "rock": tr("Likeliest face: rock"),
        "mixed": tr("Likeliest face: mixed"),
        "soil": tr("Likeliest face: soil"),
        "unknown": tr("No answer: see its reason"),
    }
    categories = [
        QgsRendererCategory(face, _dot(FACE_COLOURS.get(face, "#bbbbbb")), label)
        for face, label in labels.items()
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer(LIKELIEST_FACE, categories))


def suggestions(layer: QgsVectorLayer) -> None:
    star = {"name": "star", "color": "#e69f00", "outline_color": "black", "size": "5"}
    layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol.createSimple(star)))
    halo, text, labels = QgsTextBufferSettings(), QgsTextFormat(), QgsPalLayerSettings()
    halo.setEnabled(True)
    text.setBuffer(halo)
    labels.setFormat(text)
    labels.fieldName, labels.dist = "rank", 2
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)
