"""Styles for rasters. No ramp asks the reader to tell red from green."""

import math
import warnings
from collections.abc import Sequence

from qgis.core import (
    Qgis,
    QgsBasicNumericFormat,
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsRasterBandStats,
    QgsRasterLayer,
    QgsRasterShader,
    QgsSingleBandPseudoColorRenderer,
)
from qgis.PyQt.QtGui import QColor

from .words import tr

VIRIDIS = ("#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725")
# From ColorBrewer, by Cynthia Brewer
YELLOW_TO_BLUE = ("#ffffd9", "#c7e9b4", "#41b6c4", "#225ea8", "#081d58")
PINK_TO_PURPLE = ("#fff7f3", "#fcc5c0", "#f768a1", "#ae017e", "#49006a")
YELLOW_TO_BROWN = ("#ffffe5", "#fee391", "#fe9929", "#cc4c02", "#662506")
PURPLE_TO_ORANGE = ("#542788", "#b2abd2", "#f7f7f7", "#fdb863", "#b35806")
COMPASS = ("#f7f7f7", "#e08214", "#252525", "#4393c3", "#f7f7f7")


def ramp(
    layer: QgsRasterLayer, colours: Sequence[str], span: tuple[float, float] | None = None, band: int = 1
) -> None:
    """Spread the colours over `span`, or over the band's values."""
    low, high = span or _span(layer, band)
    shader = QgsColorRampShader(low, high)
    values = [low + (high - low) * step / (len(colours) - 1) for step in range(len(colours))]
    shader.setColorRampItemList(
        [
            QgsColorRampShader.ColorRampItem(value, QColor(colour), f"{value:.4g}")
            for value, colour in zip(values, colours, strict=True)
        ]
    )
    shader.setSourceColorRamp(shader.createColorRamp())
    shader.setLegendSettings(_legend(low, high))
    function = QgsRasterShader(low, high)
    function.setRasterShaderFunction(shader)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), band, function)
    renderer.setClassificationMin(low)
    renderer.setClassificationMax(high)
    layer.setRenderer(renderer)


def _legend(low: float, high: float) -> QgsColorRampLegendNodeSettings:
    digits = QgsBasicNumericFormat()
    digits.setNumberDecimalPlaces(max(0, 2 - math.floor(math.log10(high - low))))
    settings = QgsColorRampLegendNodeSettings()
    settings.setNumericFormat(digits)
    return settings


def _statistics(layer: QgsRasterLayer, band: int) -> QgsRasterBandStats:
    wanted = Qgis.RasterBandStatistic
    flags = wanted.Min | wanted.Max | wanted.Mean | wanted.StdDev
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # PyQGIS takes the flags for the old integer
        return layer.dataProvider().bandStatistics(band, flags, layer.extent(), 250_000)


def _span(layer: QgsRasterLayer, band: int) -> tuple[float, float]:
    """The band's range, less the extremes that would leave the rest one colour."""
    found = _statistics(layer, band)
    low = max(found.minimumValue, found.mean - 4 * found.stdDev)
    high = min(found.maximumValue, found.mean + 4 * found.stdDev)
    if not (math.isfinite(high - low) and high >= low):
        return 0, 1
    return low, max(high, low + 0.01)


def level(layer: QgsRasterLayer) -> None:
    """Of several quantiles, it shows the middle one; so does `depth`."""
    ramp(layer, VIRIDIS, band=(layer.bandCount() + 1) // 2)


def depth(layer: QgsRasterLayer) -> None:
    ramp(layer, YELLOW_TO_BLUE, band=(layer.bandCount() + 1) // 2)


def sd(layer: QgsRasterLayer) -> None:
    ramp(layer, PINK_TO_PURPLE)


def probability(layer: QgsRasterLayer) -> None:
    ramp(layer, PURPLE_TO_ORANGE, (0, 1))


def veil(layer: QgsRasterLayer, spacing: float) -> None:
    """Clear as far from a hole as holes are from each other, and thick from three times as far."""
    ramp(layer, ("#00ffffff", "#b0ffffff"), (spacing, 3 * spacing))
    # White on white, a colour bar would be blank: the legend says it in words.
    shader = layer.renderer().shader().rasterShaderFunction()
    clear, thick = shader.colorRampItemList()
    clear.label = tr("Clear within {:g} of a hole").format(float(f"{clear.value:.2g}"))
    thick.label = tr("Pale from {:g}: extrapolated").format(float(f"{thick.value:.2g}"))
    shader.setColorRampItemList([clear, thick])
    settings = QgsColorRampLegendNodeSettings()
    settings.setUseContinuousLegend(False)
    shader.setLegendSettings(settings)


def slope(layer: QgsRasterLayer) -> None:
    ramp(layer, YELLOW_TO_BROWN)


def aspect(layer: QgsRasterLayer) -> None:
    ramp(layer, COMPASS, (0, 360))


def curvature(layer: QgsRasterLayer) -> None:
    reach = 2 * _statistics(layer, 1).stdDev
    ramp(layer, PURPLE_TO_ORANGE, (-reach, reach) if reach > 0 else (-1, 1))
