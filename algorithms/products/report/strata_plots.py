"""The figures of the report on strata."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..strata_maps import stratum_colours
from ..strata_trials import MODEL, StrataTrials
from .figures import BLUE, GREEN, GREY, ORANGE, PURPLE, new_figure, plain_numbers
from .lengths import Lengths

MOST_COLUMNS = 36
_COLUMNS_IN_ROW = 12
_HOLES_ON_SECTION = 20


def columns(trials: StrataTrials, ids: np.ndarray, show: Lengths) -> Figure:
    """Of many holes, an even spread from the shortest log to the longest."""
    logs, names = trials.columns.logs, trials.fit.model.strata()
    rows = np.argsort([log[-1, 1] for log in logs], kind="stable")
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_COLUMNS)).round().astype(int)]
    lines = np.array_split(rows, -(-len(rows) // _COLUMNS_IN_ROW))
    figure, panels = new_figure(0.6 + 2.7 * len(lines), rows=len(lines))
    for axes, line in zip(panels, lines, strict=True):
        for place, row in enumerate(line):
            end = logs[row][-1, 1]
            edges = np.minimum([0, *trials.held_out[MODEL][row], end], end)
            predicted = np.column_stack([edges[:-1], edges[1:], np.arange(len(names))])
            _draw_log(axes, place - 0.17, 0.3, logs[row], len(names), show)
            _draw_log(axes, place + 0.17, 0.3, predicted, len(names), show)
        labels = [name if len(name) <= 16 else f"…{name[-15:]}" for name in ids[line]]
        axes.set_xticks(range(len(line)), labels, rotation=30, ha="right", fontsize=8)
        axes.set_ylabel(f"Depth ({show.symbol})")
        axes.invert_yaxis()
        axes.grid(visible=False, axis="x")
    _add_legend(figure, names)
    return figure


def section(trials: StrataTrials, show: Lengths) -> Figure:
    line, names = trials.section, trials.fit.model.strata()
    near = np.argsort(np.abs(line.holes[:, 1]), kind="stable")[: holes_on_section(trials)]
    deepest = max(*(each.max() for each in line.contacts.values()), trials.columns.depth[near].max())
    bottom = (1.15 * deepest + 0.5) / show.unit
    figure, panels = new_figure(8.0, rows=len(line.contacts))
    for axes, (method, contacts) in zip(panels, line.contacts.items(), strict=True):
        edges = np.pad(contacts.T / show.unit, ((1, 1), (0, 0)), constant_values=(0, bottom))
        for top, base, colour in zip(edges[:-1], edges[1:], stratum_colours(len(names)), strict=True):
            axes.fill_between(line.chainage, top, base, color=colour, linewidth=0)
        axes.plot(line.chainage, edges[-2], color="black", linewidth=0.9)
        for row in near:
            _draw_log(
                axes, line.holes[row, 0], line.chainage[-1] / 90, trials.columns.logs[row], len(names), show
            )
        axes.set(ylim=(bottom, 0), ylabel=f"Depth ({show.symbol})")
        axes.set_title(method, loc="left", fontsize=10)
        axes.margins(x=0.005)
    panels[-1].set_xlabel("Distance along the section (m)")
    _add_legend(figure, names)
    return figure


def holes_on_section(trials: StrataTrials) -> int:
    """Those within a twentieth of its length, but a few at least, and not a crowd."""
    line = trials.section
    return int(np.clip(np.sum(np.abs(line.holes[:, 1]) <= line.chainage[-1] / 20), 4, _HOLES_ON_SECTION))


def by_count(trials: StrataTrials, show: Lengths) -> Figure:
    figure, (left, right) = new_figure(3.2, columns=2)
    for method, colour in zip(trials.held_out, (ORANGE, BLUE, GREEN, PURPLE, GREY), strict=True):
        scores = {count: found[method] for count, found in trials.by_count.items() if method in found}
        style: dict[str, Any] = {"color": colour, "marker": "D" if method == MODEL else "o", "markersize": 5}
        left.plot(list(scores), [each.omega() for each in scores.values()], label=method, **style)
        right.plot(list(scores), [each.delta()[-1] / show.unit for each in scores.values()], **style)
    for axes, label in ((left, "Ω"), (right, f"Δ of rockhead ({show.symbol})")):
        axes.set(xscale="log", xlabel="Holes fitted", ylabel=label, xticks=list(trials.by_count))
        plain_numbers(axes.xaxis)
    left.legend(fontsize=8, frameon=False)
    return figure


def _draw_log(axes: Axes, x: float, width: float, log: np.ndarray, strata: int, show: Lengths) -> None:
    top, base = log[:, :2].T / show.unit
    colours = np.array(stratum_colours(strata))[log[:, 2].astype(int)].tolist()
    axes.bar(x, base - top, width, top, color=colours, edgecolor="black", linewidth=0.4, zorder=3)


def _add_legend(figure: Figure, names: tuple[str, ...]) -> None:
    """In a strip of its own under the panels."""
    patches = [
        Patch(facecolor=colour, edgecolor="black", linewidth=0.4) for colour in stratum_colours(len(names))
    ]
    # Matplotlib hides a label that starts with an underscore.
    labels = [" " + textwrap.fill(name[:40], 20) for name in names]
    figure.legend(patches, labels, loc="lower center", ncol=min(len(names), 5), fontsize=9, frameon=False)
    strip = (0.15 + 0.25 * -(-len(names) // 5)) / figure.get_figheight()
    figure.set_layout_engine("constrained", rect=(0, strip, 1, 1 - strip))
