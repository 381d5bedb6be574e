"""A long section, drawn for a design report. Each line fills one landscape page."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure, SubFigure

from ..geodata.files import replacing
from ..geodata.units import unit_symbol
from ..progress import Progress
from .ground import Ground
from .report.figures import BLUE, ORANGE, plain_numbers
from .section import FACES, Profile, Units
from .section_holes import draw_holes, hole_labels, label_room, shortened, thinned
from .section_lines import ProjectedHoles, project_holes
from .strata_maps import stratum_colours

WIDTH, HEIGHT = 11.69, 8.27  # inches, as are the next two
LEFT, AXES_WIDTH = 0.95, 10.3
MOST_STACKED = 10
LEGEND_COLUMNS = 4
SOIL, TUNNEL = "#f0dfb4", "#a3195b"
EXAGGERATIONS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


def write_plot(
    path: Path,
    details: Sequence[Profile],
    ground: Ground,
    units: Units,
    reach: float | None,
    progress: Progress,
) -> None:
    drawn = [one for one in details if np.isfinite(one.ground).any()]
    with replacing(path) as draft:
        if path.suffix.lower() == ".pdf":
            with PdfPages(draft) as pages:
                for one, part in progress.each(drawn):
                    pages.savefig(section_figure([one], ground, units, reach, part))
        else:
            if len(drawn) > MOST_STACKED:
                progress.warn(f"The plot has the first {MOST_STACKED} of {len(drawn)} lines; a PDF has all.")
            section_figure(drawn[:MOST_STACKED], ground, units, reach, progress).savefig(draft, dpi=170)
        progress.check()


def section_figure(
    details: Sequence[Profile], ground: Ground, units: Units, reach: float | None, progress: Progress
) -> Figure:
    figure = Figure((WIDTH, HEIGHT * len(details)))
    pages = figure.subfigures(len(details), squeeze=False, hspace=0)[:, 0]
    for page, (one, _) in zip(pages, progress.each(details), strict=True):
        _draw_page(page, one, ground, units, project_holes(one.line, ground.site.holes, reach))
        page.add_artist(_Checkpoint(progress))
    return figure


class _Checkpoint(Artist):
    """Draws nothing, but lets a cancel in while many pages are being saved."""

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress

    def draw(self, _renderer: Any) -> None:
        self._progress.check()


def _draw_page(page: SubFigure, one: Profile, ground: Ground, units: Units, near: ProjectedHoles) -> None:
    strata = ground.site.model.strata()
    shown = thinned(near, one.line.length, AXES_WIDTH * 72)
    labels = hole_labels(shown, units)
    legend_top = 0.8 + 0.19 * math.ceil((max(len(strata), 2) + 8) / LEGEND_COLUMNS)
    strip_bottom = legend_top + 0.55
    bottom = strip_bottom + 0.95 * one.has_tunnel
    height = HEIGHT - 0.75 - label_room(labels) / 72 - bottom

    axes = lowest = _axes(page, bottom, height, one, units)
    exaggeration = _set_levels(axes, one, shown, units, height)
    _draw_geology(axes, one, strata, units)
    _draw_tunnel(axes, one, units)
    draw_holes(axes, shown, labels, units)
    axes.set_ylabel(f"Level ({unit_symbol(units.level)})", size=9)
    if one.has_tunnel:
        lowest = _axes(page, strip_bottom, 0.65, one, units)
        _draw_faces(lowest, one, units)
        axes.tick_params(labelbottom=False)
    lowest.set_xlabel(f"Chainage ({unit_symbol(units.plan)})", size=9)

    legend = page.legend(
        *axes.get_legend_handles_labels(),
        loc="upper left",
        bbox_to_anchor=(LEFT / WIDTH, legend_top / HEIGHT),
        ncols=LEGEND_COLUMNS,
        frameon=False,
        fontsize=8,
        borderaxespad=0,
        borderpad=0,
    )
    title = f"Long section: line {shortened(one.line.name, 45)}"
    scale = f"Length {units.length(one.line.length)}    Vertical exaggeration ×{exaggeration:g}"
    notes = textwrap.fill(_notes(one, ground, units, near, shown), 185)
    for text in (
        page.text(LEFT / WIDTH, 1 - 0.5 / HEIGHT, title, size=12, weight="bold"),
        page.text((LEFT + AXES_WIDTH) / WIDTH, 1 - 0.5 / HEIGHT, scale, size=9, ha="right"),
        page.text(LEFT / WIDTH, 0.75 / HEIGHT, notes, size=7, va="top", color="#444444", linespacing=1.4),
        *legend.get_texts(),
    ):
        text.set_parse_math(False)


def _axes(page: SubFigure, bottom: float, height: float, one: Profile, units: Units) -> Axes:
    axes = page.add_axes((LEFT / WIDTH, bottom / HEIGHT, AXES_WIDTH / WIDTH, height / HEIGHT))
    axes.set_xlim(0, one.line.length / units.plan)
    axes.locator_params(axis="x", nbins=12, steps=[1, 2, 5, 10])
    axes.tick_params(labelsize=8)
    plain_numbers(axes.xaxis)
    plain_numbers(axes.yaxis)
    return axes


def _set_levels(axes: Axes, one: Profile, shown: ProjectedHoles, units: Units, height: float) -> float:
    """Hold everything in view, at a round vertical exaggeration, which is returned."""
    holes = shown.holes
    levels = [one.ground, one.band(95)[0], *one.tops, holes.ground, holes.ground - holes.depth]
    everything = np.concatenate([*levels, one.crown, one.invert, one.axis if _shows_axis(one) else []])
    low, high = np.nanmin(everything), np.nanmax(everything)
    span = max(1.12 * (high - low), 2)
    true_span = one.line.length * height / AXES_WIDTH
    decade = 10.0 ** math.floor(math.log10(true_span / span))
    exaggeration = max((e * decade for e in EXAGGERATIONS if e * decade <= true_span / span), default=decade)
    spare = true_span / exaggeration - (high - low)
    axes.set_ylim((low - 0.65 * spare) / units.level, (high + 0.35 * spare) / units.level)
    return exaggeration


def _draw_geology(axes: Axes, one: Profile, strata: Sequence[str], units: Units) -> None:
    x, ground, rock = one.chainage / units.plan, one.ground / units.level, one.rock_level() / units.level
    if strata:
        names, tops = [f" {shortened(name, 28)}" for name in strata], list(one.tops / units.level)
        colours = stratum_colours(len(strata))
    else:
        names, tops, colours = ["Soil", "Rock"], [ground, rock], [SOIL, *stratum_colours(1)]
    for name, top, base, colour in zip(names, tops, [*tops[1:], axes.get_ylim()[0]], colours, strict=True):
        axes.fill_between(x, base, top, color=colour, lw=0, label=name)
    axes.plot(x, ground, color="#5a3e1b", lw=1.2, label="Ground", zorder=4)
    axes.plot(x, rock, color="#003f6b", lw=1.4, label="Expected rockhead", zorder=4)
    for percent, colour, dashes in ((95, "#cde3f3", ":"), (50, "#8dbfe2", "--")):
        # Over strata the bands are veils with outlines, so that the strata show.
        style: dict[str, Any] = {"facecolor": (BLUE, 0.1), "edgecolor": BLUE, "lw": 0.8, "ls": dashes}
        style = style if strata else {"color": colour, "lw": 0}
        axes.fill_between(x, *one.band(percent) / units.level, label=f"Rockhead, {percent} % band", **style)
    axes.grid(color="black", alpha=0.08, lw=0.5)
    axes.set_axisbelow(False)


def _shows_axis(one: Profile) -> bool:
    """CAD programs give a plain plan line a Z of 0."""
    return one.has_tunnel or bool(one.line.has_axis and one.line.levels.any())


def _draw_tunnel(axes: Axes, one: Profile, units: Units) -> None:
    x = one.chainage / units.plan
    if one.has_tunnel and one.diameter:
        label = f"Tunnel, diameter {one.diameter / units.level:.4g} {unit_symbol(units.level)}"
        outline = one.invert / units.level, one.crown / units.level
        axes.fill_between(x, *outline, facecolor=(TUNNEL, 0.12), edgecolor=TUNNEL, label=label, zorder=3)
    if _shows_axis(one):
        axes.plot(x, one.axis / units.level, color=TUNNEL, lw=0.7, ls="-.", label="Tunnel axis", zorder=3)


def _draw_faces(axes: Axes, one: Profile, units: Units) -> None:
    faces = one.faces()
    names = {"rock": "Full rock face", "mixed": "Mixed face", "soil": "Full soil face"}
    labels = [
        f"{names[face]}: {units.length(length)} expected"
        for face, length in zip(FACES, one.face_lengths(), strict=True)
    ]
    axes.stackplot(one.chainage / units.plan, faces, colors=("#4d5b6b", ORANGE, SOIL), labels=labels, lw=0)
    axes.set(ylim=(0, 1), yticks=(0, 0.5, 1))
    axes.set_ylabel("Face\nprobability", size=9)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, fontsize=8, borderaxespad=0)


def _notes(one: Profile, ground: Ground, units: Units, near: ProjectedHoles, shown: ProjectedHoles) -> str:
    site, dem, reach = ground.site, ground.model.dem, units.length(near.reach)
    notes = [
        f"Fitted with '{shortened(site.provenance.get('method', 'Rockhead'), 40)}' to "
        f"{(~site.holes.outcrop).sum():,} boreholes.",
        f"Ground: DEM '{shortened(dem.name, 40)}'."
        if dem
        else "Ground: no DEM, so interpolated between collars; the bands leave out its error.",
        "Bands show where a new hole would find rockhead.",
    ]
    if len(near.holes):
        notes.append(
            f"{len(shown.holes)} of the {len(near.holes):,} boreholes within {reach} are drawn, at their own "
            "levels, with the offset left (L) or right (R) looking up the chainage."
        )
    else:
        notes.append(f"No borehole is within {reach} of the line.")
    if np.isnan(one.ground).any():
        notes.append("Blank stretches are off the DEM.")
    if in_air := one.length_of(one.invert >= one.ground):
        notes.append(f"The soil face includes {units.length(in_air)} where the tunnel is above ground.")
    return " ".join(notes)
