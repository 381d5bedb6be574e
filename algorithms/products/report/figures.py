"""Matplotlib for a worker thread inside QGIS: no pyplot, no global settings and no mathtext."""

from io import BytesIO

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, NullFormatter
from PIL import Image

# Okabe and Ito's colours, which the colour-blind can tell apart.
BLUE, ORANGE, GREEN, SKY, PURPLE, YELLOW = "#0072b2", "#d55e00", "#009e73", "#56b4e9", "#cc79a7", "#e69f00"
GREY, PALE = "#505a64", "#e1e5e9"
WIDTH = 8.0  # inches: that of a page's text
_DPI = 150


def new_figure(height: float, columns: int = 1, rows: int = 1) -> tuple[Figure, list[Axes]]:
    """A figure as wide as the page, and its panels in reading order."""
    figure = Figure((WIDTH, height), dpi=_DPI, layout="constrained", facecolor="white")
    panels = list(figure.subplots(rows, columns, squeeze=False).ravel())
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=9)
        axes.set_axisbelow(True)
        axes.grid(color=PALE, linewidth=0.6)
        plain_numbers(axes.xaxis)
        plain_numbers(axes.yaxis)
    return figure, panels


def plain_numbers(axis: Axis) -> None:
    """Ticks written in full, with no offset or powers. Call it again after changing an axis's scale."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 6) + 0:,.9g}".replace("-", "−")))
    axis.set_minor_formatter(NullFormatter())


def png(figure: Figure) -> bytes:
    """In 256 colours, which is a third of the size. A `$` in a label stays a `$`."""
    for text in figure.findobj(Text):
        text.set_parse_math(False)
    canvas, file = FigureCanvasAgg(figure), BytesIO()
    pixels, size = canvas.print_to_buffer()
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(file, "png")
    return file.getvalue()
