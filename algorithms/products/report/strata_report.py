"""The report of a fit of strata."""

from pathlib import Path

import numpy as np

from ..fitting import FittedSite
from ..held_out import held_out_at
from ..strata_trials import INVERSE_DISTANCE, MODEL, Score, StrataTrials
from . import strata_plots
from .inputs import add_inputs, add_outcomes
from .lengths import Lengths, distance
from .page import Page, counted, number, percent
from .trust import add_trust


def write_strata_report(trials: StrataTrials, fitted: FittedSite, path: Path) -> None:
    site, show = fitted.site, Lengths(fitted.site.vertical_unit)
    scores = trials.by_count[max(trials.by_count)]
    page = Page(
        "Strata: accuracy report", f"{fitted.settings['Method']}, from {counted(len(site.holes), 'hole')}"
    )
    held = held_out_at(site.holes, trials.fit.held_out, trials.fit.folds)
    add_trust(page, held, fitted.collar_minus_dem, site.terrain_scale is not None, show)
    _add_scores(page, trials, scores, show)
    _add_columns(page, trials, site.holes.ids, show)
    _add_section(page, trials, show)
    _add_counts(page, trials, show)
    _add_model(page, trials, show)
    add_inputs(page, fitted.inputs, fitted.settings, fitted.versions)
    add_outcomes(page, fitted.outcomes)
    _add_holes(page, scores, site.holes.ids, show)
    page.write(path)


def _add_scores(page: Page, trials: StrataTrials, scores: dict[str, Score], show: Lengths) -> None:
    ours, rival = scores[MODEL], scores[INVERSE_DISTANCE]
    page.heading("Ω and Δ on held-out holes, by kernel")
    page.verdict(
        f"The model put {percent(ours.omega())} of the logs in the right stratum, and missed rockhead by "
        f"{show(ours.delta()[-1])} on average. Inverse distance scored {percent(rival.omega())} and "
        f"{show(rival.delta()[-1])}.",
        caution=ours.delta()[-1] > rival.delta()[-1] or ours.omega() < rival.omega(),
    )
    page.paragraph(
        "Ω is the share of samples, 0.1 m apart down the logs, that are classed rightly. Δ is the mean "
        "absolute error in the depth of a stratum's top, at the holes that reached it. Each of "
        f"{trials.fit.folds.max() + 1} folds of holes was predicted from the others. The finished model, "
        f"which is what the maps show, takes the contacts of the {trials.fit.kernel} RVM as trends, and "
        "kriges what they leave at the logs."
    )
    tops = [f"Δ, {name} ({show.symbol})" for name in trials.fit.model.strata()[1:]]
    rows = [(name, number(each.omega(), 3), *map(show.bare, each.delta())) for name, each in scores.items()]
    reached = (
        "Holes scored",
        f"{len(ours.right):,}",
        *(f"{count:,}" for count in trials.columns.reached.sum(axis=0)),
    )
    page.table(["Method", "Ω", *tops], [*rows, reached])
    page.note(
        "The kernel, its widths, the outliers and each trend's share were chosen once, from all the holes. "
        "Only the finished model sets outliers aside. "
        "Inverse distance is squared, of each contact's depth, and cannot use logs that end above it."
    )


def _add_columns(page: Page, trials: StrataTrials, ids: np.ndarray, show: Lengths) -> None:
    page.heading("Predicted against logged columns")
    caption = (
        "In each pair the log is on the left, and the model's prediction without that hole on the right."
    )
    if len(ids) > strata_plots.MOST_COLUMNS:
        caption += (
            f" These {strata_plots.MOST_COLUMNS} holes are spread evenly from the shortest to the longest."
        )
    page.figure(strata_plots.columns(trials, ids, show), caption)


def _add_section(page: Page, trials: StrataTrials, show: Lengths) -> None:
    line, count = trials.section, strata_plots.holes_on_section(trials)
    start, end = (f"({x:.0f}, {y:.0f})" for x, y in line.ends)
    page.heading("The three kernels on one section")
    page.figure(
        strata_plots.section(trials, show),
        f"Each kernel and the finished model, fitted to all the holes. The line runs from {start} to {end} "
        f"in the model's CRS. The {count} nearest logs are drawn, from up to "
        f"{distance(np.sort(np.abs(line.holes[:, 1]))[count - 1].round(1))} away.",
    )


def _add_counts(page: Page, trials: StrataTrials, show: Lengths) -> None:
    page.heading("Ω and Δ against the number of holes")
    page.figure(
        strata_plots.by_count(trials, show),
        "The same held-out holes, predicted from fewer and fewer of the others, drawn at random. "
        "Widths keep their ratio to the hole spacing. The finished model was fitted to the full folds only.",
    )
    rows = [
        (method, f"{count:,}", number(found[method].omega(), 3), show.bare(found[method].delta()[-1]))
        for method in trials.held_out
        for count, found in trials.by_count.items()
        if method in found
    ]
    page.table(["Method", "Holes fitted", "Ω", f"Δ of rockhead ({show.symbol})"], rows)


def _add_model(page: Page, trials: StrataTrials, show: Lengths) -> None:
    page.heading("What the model learnt")
    rows = [
        (kernel, distance(widths[0]), show(widths[1]), number(evidence, 1))
        for kernel, (widths, evidence) in trials.searches.items()
    ]
    page.table(["Kernel", "Horizontal width", "Vertical width", "Log marginal likelihood"], rows)
    page.facts(trials.fit.facts)


def _add_holes(page: Page, scores: dict[str, Score], ids: np.ndarray, show: Lengths) -> None:
    def cell(score: Score, row: int) -> str:
        omega = score.right[row] / score.samples[row] if score.samples[row] else np.nan
        return f"{number(omega)} / {show.bare(score.errors[row, -1])}"

    page.heading("Ω and Δ by hole")
    page.paragraph(f"Each cell is Ω, then Δ of rockhead ({show.symbol}), which a short hole does not have.")
    rows = [(str(ids[row]), *(cell(each, row) for each in scores.values())) for row in np.argsort(ids)]
    page.table(["Hole", *scores], rows)
