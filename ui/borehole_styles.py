"""Styles for boreholes and other points. Shape tells a hole's status, and colour its residual."""

from qgis.core import QgsMarkerSymbol, QgsRuleBasedRenderer, QgsVectorLayer

from .raster_styles import PURPLE_TO_ORANGE
from .words import tr


def checked(layer: QgsVectorLayer, typical_error: float, unit: str) -> None:
    """For `OUTPUT_BOREHOLES`. The classes of residual break at one and three times the typical error."""
    near = float(f"{max(typical_error, 0.1):.1g}")
    far = 3 * near
    small, large = f"{near:g} to {far:g} {unit}", f"{far:g} {unit}"
    classes = [
        (f"residual < {-far}", tr("Over {} shallower than predicted").format(large)),
        (f"residual >= {-far} AND residual < {-near}", tr("{} shallower").format(small)),
        (f"abs(residual) <= {near}", tr("Rock within {} of its prediction").format(f"{near:g} {unit}")),
        (f"residual > {near} AND residual <= {far}", tr("{} deeper").format(small)),
        (f"residual > {far}", tr("Over {} deeper than predicted").format(large)),
    ]
    rules = [
        (condition, label, marker("circle", colour, 2.4))
        for (condition, label), colour in zip(classes, reversed(PURPLE_TO_ORANGE), strict=True)
    ]
    rules += [
        ("residual IS NULL AND status <> 'left out'", tr("Stopped short of rock"), short_hole()),
        (
            "status = 'flagged'",
            tr("Flagged: see its reason"),
            marker("square", "#00000000", 3.6, "#d7191c", 0.3),
        ),
        ("status = 'left out'", tr("Left out: see its reason"), cross()),
    ]
    set_rules(layer, rules)


def picks(layer: QgsVectorLayer) -> None:
    """For holes with `reached_rock`."""
    if not layer.isSpatial():
        return
    reached = "reached_rock" if layer.fields().lookupField("reached_rock") >= 0 else "reached_ro"  # shapefile
    rules = [
        (f"{reached} = 1", tr("Reached rock"), marker("circle", "#2166ac", 2, "white")),
        (f"{reached} = 0", tr("Stopped short of rock"), short_hole()),
        ("ELSE", tr("No pick"), cross()),
    ]
    set_rules(layer, rules)


def marker(
    shape: str, colour: str, size: float, outline: str = "#252525", width: float = 0.2, angle: int = 0
) -> QgsMarkerSymbol:
    properties = {"name": shape, "color": colour, "size": size, "angle": angle}
    properties |= {"outline_color": outline, "outline_width": width}
    return QgsMarkerSymbol.createSimple({name: str(value) for name, value in properties.items()})


def short_hole() -> QgsMarkerSymbol:
    """It points down, to rock that is somewhere below."""
    return marker("triangle", "#bdbdbd", 2.2, angle=180)


def cross() -> QgsMarkerSymbol:
    return marker("cross_fill", "#252525", 3, "white", angle=45)


def set_rules(layer: QgsVectorLayer, rules: list[tuple[str, str, QgsMarkerSymbol]]) -> None:
    """Each rule is a condition, a label and a symbol. A point is drawn once for each that it meets."""
    root = QgsRuleBasedRenderer.Rule(None)
    for condition, label, symbol in rules:
        root.appendChild(QgsRuleBasedRenderer.Rule(symbol, filterExp=condition, label=label))
    layer.setRenderer(QgsRuleBasedRenderer(root))
