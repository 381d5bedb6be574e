"""The site in plan, with a number or a mark at each hole."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ..held_out import HeldOut
from .figures import GREY, ORANGE, new_figure
from .lengths import Lengths
from .page import Page
from .plots import CROWD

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
    residual, xy = rock.residual / show.unit, rock.holes.xy
    limit = max(np.quantile(np.abs(residual), 0.95), 0.1)
    colours = {"cmap": "PuOr", "norm": Normalize(-limit, limit)}
    if len(rock) <= CROWD:
        size, order = np.clip(700 / np.sqrt(len(rock)), 14, 70), np.argsort(np.abs(residual))
        if len(short):
            axes.scatter(*short[:: len(short) // CROWD + 1].T, size / 2, "#9aa3ab", marker="v", linewidths=0)
        drawn = axes.scatter(*xy[order].T, size, residual[order], edgecolors=GREY, linewidths=0.3, **colours)
    else:
        side = max(np.ptp(xy, axis=0).max(), 1) / _SQUARES
        edges = [np.arange(along.min(), along.max() + 1.01 * side, side) for along in xy.T]
        total, count = (np.histogram2d(*xy.T, edges, weights=weight)[0] for weight in (residual, None))
        axes.set_facecolor("#cfd4d9")
        axes.grid(False)
        drawn = axes.pcolormesh(
            *edges, np.ma.masked_where(count == 0, total / np.maximum(count, 1)).T, **colours
        )
    if len(held) <= _NAMED:
        _name_holes(axes, held.holes.xy, held.holes.ids)
    label = f"Logged minus predicted depth ({show.symbol})"
    figure.colorbar(drawn, extend="both", shrink=0.85, aspect=28, label=label)
    return figure


def relevance_map(xy: np.ndarray, vectors: np.ndarray) -> Figure:
    figure, axes = _plan(xy)
    axes.scatter(*xy[:: len(xy) // (4 * CROWD) + 1].T, 6, "#9aa3ab", linewidths=0, label="Hole")
    axes.scatter(*vectors.T, 70, "none", edgecolors=ORANGE, linewidths=1.4, label="Relevance vector")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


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
