"""A delimited text layer leaves out the lines whose coordinates QGIS cannot read. This finds them."""

from typing import NamedTuple

from qgis.core import QgsCoordinateReferenceSystem, QgsProcessingFeatureSourceDefinition, QgsVectorLayer
from qgis.PyQt.QtCore import QUrl, QUrlQuery

from .destinations import input_layer
from .run import Run

_GEOMETRY_OPTIONS = ("geomType", "xField", "yField", "zField", "mField", "wktField", "spatialIndex")


class PlainText(NamedTuple):
    layer: QgsVectorLayer  # every line, without geometry, under the same feature ids
    x_field: str  # empty where the geometry is WKT
    y_field: str
    crs: QgsCoordinateReferenceSystem


def plain_text(run: Run, name: str) -> PlainText | None:
    """None unless the feature source `name` is the whole of a delimited text layer with geometry."""
    layer, given = input_layer(run, name), run.parameters[name]
    if layer is None or layer.providerType() != "delimitedtext" or layer.subsetString():
        return None
    if isinstance(given, QgsProcessingFeatureSourceDefinition) and (
        given.selectedFeaturesOnly or given.filterExpression or given.featureLimit >= 0
    ):
        return None
    url = QUrl.fromEncoded(layer.source().encode())
    query, decoded = QUrlQuery(url), QUrl.ComponentFormattingOption.FullyDecoded
    x_field, y_field = query.queryItemValue("xField", decoded), query.queryItemValue("yField", decoded)
    if not (x_field or layer.isSpatial()):
        return None
    # A layer that dropped every line has no geometry, and so reports no CRS.
    crs = (
        layer.crs()
        if layer.isSpatial()
        else QgsCoordinateReferenceSystem(query.queryItemValue("crs", decoded))
    )
    for option in _GEOMETRY_OPTIONS:
        query.removeAllQueryItems(option)
    query.addQueryItem("geomType", "none")
    url.setQuery(query)
    text = QgsVectorLayer(bytes(url.toEncoded()).decode(), layer.name(), "delimitedtext")
    return PlainText(text, x_field, y_field, crs)
