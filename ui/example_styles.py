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

from .borehole_styles import marker


def ground(layer: QgsRasterLayer) -> None:
    renderer = QgsHillshadeRenderer(layer.dataProvider(), 1, 315, 50)
    renderer.setZFactor(3)
    layer.setRenderer(renderer)
    # Shaded without interpolation, the cells show as a grid.
    layer.dataProvider().setZoomedInResamplingMethod(QgsRasterDataProvider.ResamplingMethod.Bilinear)
    layer.setResamplingStage(Qgis.RasterResamplingStage.Provider)


def outcrops(layer: QgsVectorLayer) -> None:
    hatched = {"color": "#8c510a", "style": "b_diagonal", "outline_color": "#8c510a"}
    layer.renderer().setSymbol(QgsFillSymbol.createSimple(hatched))


def alignment(layer: QgsVectorLayer) -> None:
    dashed = {"color": "#252525", "width": "0.6", "line_style": "dash"}
    layer.renderer().setSymbol(QgsLineSymbol.createSimple(dashed))


def piles(layer: QgsVectorLayer) -> None:
    layer.renderer().setSymbol(marker("square", "#e08214", 1.2, width=0.1))
