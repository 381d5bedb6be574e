"""The demo's picture: a print layout of four maps with their legends. Lengths are millimetres."""

from qgis.core import (
    Qgis,
    QgsLayoutExporter,
    QgsLayoutItemLabel,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsLayoutSize,
    QgsLegendRenderer,
    QgsLegendStyle,
    QgsMapLayerLegendUtils,
    QgsPrintLayout,
    QgsTextFormat,
)
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor, QFont

import support  # noqa: F401 - it makes the checkout importable
from rockhead.ui import raster_styles

MARGIN, GAP, WIDTH, HEIGHT = 8, 6, 135, 90
TOP, CAPTION, FOOT = 21, 14.5, 26
INK = "#1f2937"
# Each map's layers from the top down. The last gives its title and colour bar.
PANELS = (
    ("boreholes", "outcrops", "ground relief", "ground"),
    ("contours", "rock relief", "level"),
    ("depth",),
    ("checked", "sd"),
)


def ground(layer):
    raster_styles.ramp(layer, ("#cfdfc3", "#eeeacb", "#dcc194", "#b98f66"))


def draw(project, layers, scores):
    sheet = QgsPrintLayout(project)
    sheet.initializeDefaults()
    sheet.setName("Example site")
    bottom = TOP + 2 * (CAPTION + HEIGHT)
    sheet.pageCollection().page(0).setPageSize(QgsLayoutSize(2 * (MARGIN + WIDTH) + GAP, bottom + FOOT))
    _label(sheet, "A buried valley that the ground does not show", MARGIN, 6, 19, bold=True)
    summary = (
        f"Synthetic site, {layers['boreholes'].featureCount()} boreholes, mapped by N-XGBoost. "
        f"At held-out holes, depth is out by {scores['MAE']:.1f} m on average, "
        f"and {100 * scores['COVERAGE_90']:.0f} % lie within their 90 % interval."
    )
    _label(sheet, summary, MARGIN, 15.5, 10.5)
    for number, keys in enumerate(PANELS):
        row, column = divmod(number, 2)
        left, top = MARGIN + column * (WIDTH + GAP), TOP + row * (CAPTION + HEIGHT)
        view = _panel(sheet, [layers[key] for key in keys], left, top)
    _scale_bar(sheet, view, MARGIN, bottom + 12)
    _legend(sheet, [layers["boreholes"], layers["outcrops"]], MARGIN, bottom + 3, columns=3)
    _legend(sheet, [layers["checked"]], MARGIN + WIDTH + GAP, bottom + 3, columns=2)
    project.layoutManager().addLayout(sheet)
    return sheet


def export(sheet, path):
    if not QgsLayoutExporter(sheet).renderPageToImage(0, dpi=150).save(str(path)):
        raise OSError(f"Cannot write {path}")


def _panel(sheet, layers, left, top):
    view = QgsLayoutItemMap(sheet)
    sheet.addLayoutItem(view)
    view.attemptSetSceneRect(QRectF(left, top + CAPTION, WIDTH, HEIGHT))
    view.setCrs(layers[-1].crs())
    view.setLayers(layers)
    view.setKeepLayerSet(True)
    view.zoomToExtent(layers[-1].extent())
    _label(sheet, layers[-1].name(), left, top + 7.5, 12, bold=True)
    _colour_bar(sheet, layers[-1], left + WIDTH - 42, top + 3)
    return view


def _colour_bar(sheet, layer, left, top):
    settings = layer.renderer().shader().rasterShaderFunction().legendSettings()
    settings.setOrientation(Qt.Orientation.Horizontal)
    legend = _legend(sheet, [layer], left, top)
    node = legend.model().rootGroup().findLayer(layer)
    QgsMapLayerLegendUtils.setLegendNodeOrder(node, [1])  # the ramp, without the band's name
    legend.model().refreshLayerLegend(node)
    legend.setSymbolWidth(42)
    legend.setSymbolHeight(2.6)


def _legend(sheet, layers, left, top, columns=1):
    legend = QgsLayoutItemLegend(sheet)
    sheet.addLayoutItem(legend)
    legend.setAutoUpdateModel(False)
    tree = legend.model().rootGroup()
    tree.removeAllChildren()
    for layer in layers:
        node = tree.addLayer(layer)
        QgsLegendRenderer.setNodeLegendStyle(node, QgsLegendStyle.Style.Hidden)
    legend.rstyle(QgsLegendStyle.Style.SymbolLabel).setTextFormat(_text(8))
    legend.rstyle(QgsLegendStyle.Style.Symbol).setMargin(QgsLegendStyle.Side.Top, 1)
    legend.setSymbolWidth(4)
    legend.setSymbolHeight(3.6)
    legend.setColumnCount(columns)
    legend.setSplitLayer(True)
    legend.setColumnSpace(5)
    legend.setBoxSpace(0)
    legend.setBackgroundEnabled(False)
    legend.attemptSetSceneRect(QRectF(left, top, WIDTH, 20))
    return legend


def _scale_bar(sheet, view, left, top):
    bar = QgsLayoutItemScaleBar(sheet)
    sheet.addLayoutItem(bar)
    bar.setLinkedMap(view)
    bar.setStyle("Line Ticks Up")
    bar.setUnits(Qgis.DistanceUnit.Meters)
    bar.setUnitLabel("m")
    bar.setUnitsPerSegment(500)
    bar.setNumberOfSegments(2)
    bar.setHeight(1.5)
    bar.setLabelBarSpace(1)
    bar.setTextFormat(_text(8))
    bar.attemptSetSceneRect(QRectF(left, top, 60, 8))


def _label(sheet, words, left, top, size, bold=False):
    label = QgsLayoutItemLabel(sheet)
    sheet.addLayoutItem(label)
    label.setText(words)
    label.setTextFormat(_text(size, bold))
    label.attemptSetSceneRect(QRectF(left, top, 2 * WIDTH, size / 2))


def _text(size, bold=False):
    text = QgsTextFormat()
    text.setFont(QFont("Ubuntu"))
    text.setSize(size)
    text.setForcedBold(bold)
    text.setColor(QColor(INK))
    return text
