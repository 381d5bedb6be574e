"""Boreholes on a section's plot: sticks, and labels that never overlap."""

from bisect import bisect
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patheffects import withStroke
from matplotlib.textpath import TextToPath

from .section import Units
from .section_lines import ProjectedHoles

LABEL_SIZE = 7.0  # points, as are the next three
LABEL_PITCH = 10.5
STICK_GAP = 6.0
LEADER = 20.0
LONGEST_ID = 18
FILL = 0.8  # of the room for labels; any more and they drift far from their sticks


def hole_labels(near: ProjectedHoles, units: Units) -> list[str]:
    labels = []
    for name, offset in zip(near.holes.ids, near.offset, strict=True):
        side = "" if abs(offset / units.plan) <= 0.5 else " R" if offset > 0 else " L"
        labels.append(f"{shortened(str(name), LONGEST_ID)}  ({units.length(abs(offset))}{side})")
    return labels


def label_room(labels: Sequence[str]) -> float:
    """The height in points that the labels and their leaders take above the plot."""
    font, measure = FontProperties(size=LABEL_SIZE), TextToPath().get_text_width_height_descent
    return max((LEADER + measure(label, font, False)[0] for label in labels), default=0)


def draw_holes(axes: Axes, near: ProjectedHoles, labels: Sequence[str], units: Units) -> None:
    """Draw holes that `thinned` has chosen, on axes whose limits are final."""
    holes, chainage = near.holes, near.chainage / units.plan
    collar, base = holes.ground / units.level, (holes.ground - holes.depth) / units.level
    for rows, colour, dashes, marker, face, label in (
        (holes.reached, "#111111", "-", "s", "#111111", "Borehole, to rockhead"),
        (~holes.reached, "#555555", (0, (2, 1.2)), "v", "white", "Borehole that stopped short of rock"),
    ):
        if rows.any():
            on_top: dict[str, Any] = {"color": colour, "zorder": 6, "clip_on": False}
            halo = [withStroke(linewidth=2.2, foreground="white", alpha=0.6)]
            axes.vlines(
                chainage[rows], base[rows], collar[rows], lw=1.1, ls=dashes, path_effects=halo, **on_top
            )
            axes.plot(chainage[rows], collar[rows], "_", ms=4, **on_top)
            axes.plot(chainage[rows], base[rows], marker, ms=3.8, mfc=face, mew=0.8, label=label, **on_top)

    width, height = np.array(axes.bbox.size) * 72 / axes.figure.dpi
    end, top = axes.get_xlim()[1], axes.get_ylim()[1]
    faint: dict[str, Any] = {"color": "#999999", "lw": 0.4, "clip_on": False}
    axes.vlines(chainage, collar, top, **faint)
    places = spaced(chainage / end * width, LABEL_PITCH, width) / width
    knees = 1 + np.array([0, 0.85, 1]) * LEADER / height
    for label, stick, place in zip(labels, chainage, places, strict=True):
        axes.plot([stick / end, place, place], knees, transform=axes.transAxes, **faint)
        axes.text(
            place,
            1 + (LEADER + 2) / height,
            label,
            transform=axes.transAxes,
            rotation=90,
            ha="center",
            va="bottom",
            size=LABEL_SIZE,
            parse_math=False,
        )


def shortened(text: str, longest: int) -> str:
    """One line. The end of a name is kept, since that is where names differ."""
    text, head = " ".join(text.split()), longest // 3
    return text if len(text) <= longest else f"{text[:head]}…{text[head + 1 - longest :]}"


def thinned(near: ProjectedHoles, length: float, width: float) -> ProjectedHoles:
    """The holes that fit a plot `width` points wide, by chainage. Rock found, then nearness, wins."""
    position = near.chainage / length * width
    rows: list[int] = []
    for row in np.lexsort((np.abs(near.offset), ~near.holes.reached)):
        slot = bisect(position[rows], position[row])
        if np.all(np.abs(position[rows[max(slot - 1, 0) : slot + 1]] - position[row]) >= STICK_GAP):
            rows.insert(slot, row)
        if len(rows) >= FILL * width / LABEL_PITCH:
            break
    kept = np.array(rows, int)
    return ProjectedHoles(near.holes.subset(kept), near.chainage[kept], near.offset[kept], near.reach)


def spaced(wanted: np.ndarray, pitch: float, width: float) -> np.ndarray:
    """Positions from 0 to `width`, at least `pitch` apart, and nearest to the ascending `wanted`.

    With the pitches taken out, this is isotonic regression, solved by pooling adjacent violators.
    """
    pitches = pitch * np.arange(len(wanted))
    pools: list[list[float]] = []
    for value in wanted - pitches:
        pool = [value]
        while pools and np.mean(pools[-1]) > np.mean(pool):
            pool = pools.pop() + pool
        pools.append(pool)
    pooled = [np.mean(pool) for pool in pools for _ in pool]
    return np.clip(pooled, 0, width - pitches.max(initial=0)) + pitches
