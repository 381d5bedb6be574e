"""Styles for the example site."""

from qgis.core import (
    Qgis,
    QgsFillSymbol,
    QgsHillshadeRenderer,
    QgsLineSymbol,
    QgsRasterDataProvider,
    QgsRasterLayer,
    QgsVectorLayer,
)

from .borehole_styles import marker, set_rules, short_hole, tr


def ground(layer: QgsRasterLayer) -> None:
    renderer = QgsHillshadeRenderer(layer.dataProvider(), 1, 315, 50)
    renderer.setZFactor(3)
    layer.setRenderer(renderer)
    # Shaded without interpolation, the cells show as a grid.
    layer.dataProvider().setZoomedInResamplingMethod(QgsRasterDataProvider.ResamplingMethod.Bilinear)
    layer.setResamplingStage(Qgis.RasterResamplingStage.Provider)


def boreholes(layer: QgsVectorLayer) -> None:
    reached = "reached_rock" if layer.fields().lookupField("reached_rock") >= 0 else "reached_ro"  # shapefile
    rules = [(f"{reached} = 1", tr("Reached rock"), marker("circle", "#2166ac", 2, "white"))]
    set_rules(layer, [*rules, ("ELSE", tr("Stopped short of rock"), short_hole())])


def outcrops(layer: QgsVectorLayer) -> None:
    hatched = {"color": "#8c510a", "style": "b_diagonal", "outline_color": "#8c510a"}
    layer.renderer().setSymbol(QgsFillSymbol.createSimple(hatched))


def alignment(layer: QgsVectorLayer) -> None:
    dashed = {"color": "#252525", "width": "0.6", "line_style": "dash"}
    layer.renderer().setSymbol(QgsLineSymbol.createSimple(dashed))


def piles(layer: QgsVectorLayer) -> None:
    layer.renderer().setSymbol(marker("square", "#e08214", 1.2, width=0.1))
