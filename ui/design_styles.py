"""Styles for section points and suggested holes."""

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

LIKELIEST_FACE = (
    "CASE WHEN p_rock >= max(p_mixed, p_soil) THEN 'rock' WHEN p_mixed >= p_soil THEN 'mixed' "
    "WHEN p_soil > 0 THEN 'soil' ELSE 'unknown' END"
)
FACE_COLOURS = {"rock": "#4d5b6b", "mixed": "#d55e00", "soil": "#f0dfb4"}


def _dot(colour: str) -> QgsMarkerSymbol:
    return QgsMarkerSymbol.createSimple({"color": colour, "size": "1.8", "outline_style": "no"})


def section(layer: QgsVectorLayer) -> None:
    if layer.fields().lookupField("p_rock") < 0:
        layer.setRenderer(QgsSingleSymbolRenderer(_dot("#222222")))
        return
    categories = [
        QgsRendererCategory(face, _dot(colour), f"Likeliest face: {face}")
        for face, colour in {**FACE_COLOURS, "unknown": "#bbbbbb"}.items()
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
