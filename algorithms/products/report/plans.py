"""The site in plan, with a number or a mark at each hole."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ..held_out import HeldOut
from .figures import GREY, ORANGE, new_figure
from .lengths import Lengths
from .page import Page
from .plots import CROWD

_HOLE = "#9aa3ab"
_NAMED = 30  # holes: no more than this are labelled
_SQUARES = 110  # along the longer side


def add_residual_map(page: Page, held: HeldOut, show: Lengths) -> None:
    caption = (
        "Where the predictions missed. Purple is rock deeper than predicted, and orange shallower. "
        "A patch of one colour is ground that the model tends to get wrong."
    )
    if len(held.at_rock) > CROWD:
        caption += " Each square is the average of its holes; grey has none."
    elif len(held.at_rock) < len(held):
        caption += " Grey triangles are short holes."
    page.figure(_residual_map(held, show), caption)


def _residual_map(held: HeldOut, show: Lengths) -> Figure:
    rock, short = held.at_rock, held.holes.xy[~held.holes.reached]
    figure, axes = _plan(held.holes.xy)
    residual = rock.residual / show.unit
    limit = max(np.quantile(np.abs(residual), 0.95, method="lower"), 0.1)
    colours = ScalarMappable(Normalize(-limit, limit), "PuOr")
    if len(rock) <= CROWD:
        size, order = float(np.clip(700 / np.sqrt(len(rock)), 14, 70)), np.argsort(np.abs(residual))
        _dots(axes, short, s=size / 2, c=_HOLE, marker="v", linewidths=0)
        _dots(
            axes,
            rock.holes.xy[order],
            s=size,
            c=colours.to_rgba(residual[order]),
            edgecolors=GREY,
            linewidths=0.3,
        )
    else:
        _draw_averages(axes, rock.holes.xy, residual, colours)
    if len(held) <= _NAMED:
        worst_first = np.argsort(-np.abs(held.residual) * held.holes.reached, kind="stable")
        _name_holes(axes, held.holes.xy[worst_first], held.holes.ids[worst_first])
    label = f"Logged minus predicted depth ({show.symbol})"
    figure.colorbar(colours, ax=axes, extend="both", shrink=0.85, aspect=28, label=label)
    return figure


def relevance_map(xy: np.ndarray, vectors: np.ndarray) -> Figure:
    figure, axes = _plan(xy)
    _dots(axes, xy, s=max(120 / np.sqrt(len(xy)), 4), c=_HOLE, linewidths=0, label="Hole")
    _dots(axes, vectors, s=70, c="none", edgecolors=ORANGE, linewidths=1.4, label="Relevance vector")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _dots(axes: Axes, xy: np.ndarray, **style: Any) -> None:
    """A crowd is thinned."""
    x, y = xy[:: len(xy) // (4 * CROWD) + 1].T
    axes.scatter(x, y, **style)


def _draw_averages(axes: Axes, xy: np.ndarray, values: np.ndarray, colours: ScalarMappable) -> None:
    x, y = xy.T
    side = max(np.ptp(xy, axis=0).max(), 1) / _SQUARES
    edges = [np.arange(along.min(), along.max() + 1.01 * side, side) for along in (x, y)]
    total, count = (np.histogram2d(x, y, edges, weights=weight)[0] for weight in (values, None))
    axes.set_facecolor("#cfd4d9")
    axes.grid(False)
    average = np.ma.masked_where(count == 0, total / np.maximum(count, 1))
    low, high = colours.get_clim()
    axes.pcolormesh(*edges, average.T, vmin=low, vmax=high, cmap=colours.cmap)


def _plan(xy: np.ndarray) -> tuple[Figure, Axes]:
    width, height = np.maximum(np.ptp(xy, axis=0), 1)
    figure, (axes,) = new_figure(float(np.clip(0.7 + 6 * height / width, 3.4, 6.4)))
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.08)
    axes.locator_params(nbins=5)
    axes.set(xlabel="Easting (m)", ylabel="Northing (m)")
    return figure, axes


def _name_holes(axes: Axes, xy: np.ndarray, ids: np.ndarray) -> None:
    """Those whose names would not run into one another, nor need a font that may be missing."""
    room, named = np.ptp(xy, axis=0).max() * np.array([0.16, 0.035]), np.empty((0, 2))
    for place, name in zip(xy, ids.tolist(), strict=True):
        if name.isascii() and name.isprintable() and not (np.abs(named - place) <= room).all(axis=1).any():
            short = name if len(name) <= 14 else f"…{name[-13:]}"
            axes.annotate(short, place, (0, 6), textcoords="offset points", size=7, color=GREY, ha="center")
            named = np.vstack([named, place])
