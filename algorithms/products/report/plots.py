"""Plots of held-out predictions. Their size and drawing time hardly grow with the number of holes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from scipy.special import bdtrik

from ..held_out import HeldOut
from .figures import BLUE, GREY, ORANGE, PALE, SKY, new_figure, plain_numbers
from .lengths import Lengths

CROWD = 2500  # holes: more are drawn as a density, or averaged
WITH_BARS = 60  # holes
_SHARES = np.arange(1, 20) / 20


def against_logged(held: HeldOut, show: Lengths) -> Figure:
    figure, (depth, level) = new_figure(4.0, columns=2)
    draw_depths(depth, held, show)
    rock = held.at_rock
    logged = rock.holes.ground - rock.holes.depth
    _draw_pairs(level, (logged + rock.residual) / show.unit, logged / show.unit)
    _one_to_one(level)
    depth.set(xlabel=f"Predicted depth ({show.symbol})", ylabel=f"Logged depth ({show.symbol})")
    level.set(xlabel=f"Predicted rock level ({show.symbol})", ylabel=f"Logged rock level ({show.symbol})")
    if len(rock) < len(held) <= CROWD:
        figure.legend(*depth.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return figure


def draw_depths(axes: Axes, held: HeldOut, show: Lengths) -> None:
    rock, short = held.at_rock, held.subset(~held.holes.reached)
    if len(rock) <= WITH_BARS and rock.interval_width() > 0:
        low, high = rock.predicted.quantiles([0.05, 0.95]) / show.unit
        axes.hlines(rock.holes.depth / show.unit, low, high, color=SKY, linewidth=0.8)
    _draw_pairs(axes, rock.predicted.mean() / show.unit, rock.holes.depth / show.unit)
    if len(short) and len(held) <= CROWD:
        predicted, ends = short.predicted.mean() / show.unit, short.holes.depth / show.unit
        label, size = "Stopped short: rock is deeper than this", _size(len(held))
        axes.scatter(
            predicted,
            ends,
            size,
            "none",
            marker="^",
            edgecolors=ORANGE,
            linewidths=0.5,
            label=label,
            zorder=1,
        )
    _one_to_one(axes)


def calibration(held: HeldOut) -> Figure:
    figure, (central, one_sided) = new_figure(3.9, columns=2)
    rock = held.at_rock
    style: dict[str, Any] = {"marker": "o", "markersize": 3, "linewidth": 1.2}
    draw_chance(central, len(rock))
    draw_chance(one_sided, len(rock))
    draw_coverage(central, rock, color=BLUE, label="Holes that reached rock", **style)
    one_sided.plot(100 * _SHARES, 100 * (1 - rock.share_deeper(_SHARES)), color=BLUE, **style)
    if len(rock) < len(held):
        counted = 100 * (1 - held.share_deeper(_SHARES))
        one_sided.plot(100 * _SHARES, counted, color=ORANGE, label="Counting short holes too", **style)
    central.set(xlabel="Stated interval (%)", ylabel="Holes inside it (%)")
    one_sided.set(xlabel="Stated depth quantile (%)", ylabel="Holes with rock shallower (%)")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def draw_chance(axes: Axes, count: int) -> None:
    """The diagonal, and how far a perfect model would stray from it 19 times in 20 with so many holes."""
    share = np.linspace(0.001, 0.999, 200)
    low, high = (np.ceil(np.nan_to_num(bdtrik(tail, count, share))) / count for tail in (0.025, 0.975))
    axes.fill_between(100 * share, 100 * low, 100 * high, color=PALE, linewidth=0)
    axes.plot([0, 100], [0, 100], color=GREY, linewidth=0.8)
    axes.set(xlim=(0, 100), ylim=(-1, 101))


def draw_coverage(axes: Axes, rock: HeldOut, **style: Any) -> None:
    axes.plot(100 * _SHARES, [100 * rock.coverage(share) for share in _SHARES], **style)


def error_by_distance(rock: HeldOut, show: Lengths) -> Figure:
    figure, (axes,) = new_figure(3.4)
    error, away = np.abs(rock.residual) / show.unit, np.maximum(rock.distance, 1)
    shown = slice(None, None, len(rock) // CROWD + 1)
    top = 1.1 * max(error.max() if len(rock) < 200 else np.quantile(error, 0.99), 0.1)
    label = "A hole" if shown.step == 1 else f"One hole in {shown.step}"
    size = _size(len(error[shown]))
    axes.scatter(away[shown], np.minimum(error, top)[shown], size, SKY, linewidths=0, label=label)
    if len(bands := rock.by_distance()) > 1:
        half_widths = [band.interval_width() / 2 / show.unit for band in bands]
        draw_mean_errors(axes, bands, show, color=BLUE, label="Average error")
        axes.plot(
            _middles(bands), half_widths, "s--", color=ORANGE, markersize=4, label="Half the 90 % interval"
        )
        top = max(top, *half_widths)
    distance_axis(axes)
    axes.set(ylim=(0, 1.02 * top), ylabel=f"Size of error ({show.symbol})")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def draw_mean_errors(axes: Axes, bands: list[HeldOut], show: Lengths, **style: Any) -> None:
    errors = [band.mean_error() / show.unit for band in bands]
    axes.plot(_middles(bands), errors, marker="o", markersize=4, **style)


def distance_axis(axes: Axes) -> None:
    """Call it after drawing."""
    near, far = axes.dataLim.intervalx
    if far > 10 * near:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if far < 300 * near else (1,)))
        plain_numbers(axes.xaxis)
    axes.set_xlabel("Distance to the nearest hole used (m)")


def shares(named: Mapping[str, float], label: str) -> Figure:
    """Bars, the largest on top."""
    ordered = sorted(named, key=named.__getitem__)[-20:]
    figure, (axes,) = new_figure(0.7 + 0.22 * len(ordered))
    axes.barh(range(len(ordered)), [100 * named[name] for name in ordered], color=BLUE)
    axes.set_yticks(range(len(ordered)), [name if len(name) < 50 else f"{name[:48]}…" for name in ordered])
    axes.grid(False, axis="y")
    axes.set_xlabel(label)
    return figure


def _draw_pairs(axes: Axes, predicted: np.ndarray, logged: np.ndarray) -> None:
    if len(logged) <= CROWD:
        size = _size(len(logged))
        axes.scatter(predicted, logged, size, BLUE, alpha=0.75, linewidths=0, label="Reached rock", zorder=2)
        return
    low, high = min(predicted.min(), logged.min()), max(predicted.max(), logged.max()) + 0.1
    count, edges, _ = np.histogram2d(logged, predicted, 90, [[low, high]] * 2)
    norm = LogNorm(0.1, count.max())
    axes.pcolormesh(edges, edges, np.ma.masked_equal(count, 0), norm=norm, cmap="Blues")


def _one_to_one(axes: Axes) -> None:
    low, high = min(axes.dataLim.min), max(axes.dataLim.max)
    margin = max(0.03 * (high - low), 0.1)
    limits = (low - margin, high + margin)
    axes.axline((low, low), slope=1, color=GREY, linewidth=0.8)
    axes.set(xlim=limits, ylim=limits)


def _middles(bands: list[HeldOut]) -> list[float]:
    return [max(float(np.median(band.distance)), 1) for band in bands]


def _size(count: int) -> float:
    return float(np.clip(250 / np.sqrt(count), 6, 36))
