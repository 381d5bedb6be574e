"""Plots of several methods' held-out predictions."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from ..validation import Result
from . import plots
from .figures import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, YELLOW, new_figure
from .lengths import Lengths

COLOURS = (BLUE, ORANGE, GREEN, PURPLE, YELLOW, GREY)


def ranking(results: Sequence[Result], show: Lengths) -> Figure:
    figure, panels = new_figure(0.8 + 0.26 * len(results), columns=2)
    for axes, score in zip(panels, ("crps", "rmse"), strict=True):
        values = np.array([[fold[score] for fold in one.held_out_scores] for one in results]) / show.unit
        rows, folds = np.arange(len(results)), values[:, :-1]
        axes.barh(rows, values[:, -1], 0.7, color=SKY)
        axes.scatter(folds, np.broadcast_to(rows[:, None], folds.shape), 7, GREY, linewidths=0)
        axes.set_yticks(rows, [one.contender.name * (axes is panels[0]) for one in results])
        axes.set(xlabel=f"{score.upper()} ({show.symbol})", ylim=(len(results) - 0.4, -0.6))
        axes.grid(False, axis="y")
    return figure


def against_logged(results: Sequence[Result], show: Lengths) -> Figure:
    columns = min(len(results), 3)
    rows = math.ceil(len(results) / columns)
    figure, panels = new_figure(rows * (2.8 if columns == 3 else 4), columns, rows)
    for axes, result in zip(panels, results, strict=False):
        plots.draw_depths(axes, result.held.at_rock, show)
        axes.set_title(result.contender.name, size=8.5)
    low, high = min(axes.get_xlim()[0] for axes in panels), max(axes.get_xlim()[1] for axes in panels)
    for number, axes in enumerate(panels):
        axes.set(xlim=(low, high), ylim=(low, high), box_aspect=1, visible=number < len(results))
    figure.supxlabel(f"Predicted depth ({show.symbol})", size=10)
    figure.supylabel(f"Logged depth ({show.symbol})", size=10)
    return figure


def intervals_and_distance(results: Sequence[Result], show: Lengths) -> Figure:
    figure, (by_distance, calibration) = new_figure(3.7 + 0.2 * math.ceil(len(results) / 2), columns=2)
    plots.draw_chance(calibration, len(results[0].held.at_rock))
    for result, colour in zip(results, COLOURS, strict=False):
        rock = result.held.at_rock
        plots.draw_mean_errors(
            by_distance, rock.by_distance(), show, color=colour, label=result.contender.name
        )
        if result.contender.probabilistic:
            plots.draw_coverage(calibration, rock, color=colour)
    plots.distance_axis(by_distance)
    by_distance.set(ylabel=f"Average error ({show.symbol})", ylim=(0, 1.1 * by_distance.dataLim.y1 + 0.01))
    calibration.set(xlabel="Stated interval (%)", ylabel="Holes inside it (%)")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
