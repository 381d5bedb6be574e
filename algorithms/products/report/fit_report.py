"""The report of a fit, for a client's appendix."""

from pathlib import Path

import numpy as np

from ...models.backbone.fit import FOLDS
from ...models.folds import TOGETHER
from ...models.interface import Fit
from ...models.scores import r_squared
from ...progress import SILENT, Progress
from ..fitting import FittedSite
from ..held_out import HeldOut, held_out_at, plausible_shares
from . import plans, plots
from .inputs import add_inputs, add_outcomes
from .lengths import Lengths, distance
from .page import Page, counted, number, percent
from .trust import FEW, add_trust

_WORST = 5  # holes listed


def write_fit_report(fitted: FittedSite, path: Path, progress: Progress = SILENT) -> None:
    site, show = fitted.site, Lengths(fitted.site.vertical_unit)
    held = held_out_at(site.holes, fitted.fit.held_out, fitted.fit.folds)
    page = Page(
        "Rockhead map: accuracy report", f"{fitted.settings['Method']}, from {counted(len(held), 'hole')}"
    )
    add_trust(page, held, fitted.collar_minus_dem, site.terrain_scale is not None, show)
    add_inputs(page, fitted.inputs, fitted.settings, fitted.versions)
    add_outcomes(page, fitted.outcomes)
    if (fitted.fit.outliers & site.holes.scored).any():
        page.note("Outliers count in every score below. Check their logs: one can dominate the RMSE and R².")
    _add_scores(page, fitted.scores(), held, show)
    progress.check()
    _add_calibration(page, held)
    _add_short_holes(page, held)
    _add_distances(page, held.at_rock, show)
    progress.check()
    _add_residuals(page, held, show)
    _add_model(page, fitted.fit, site.holes.xy)
    progress.check()
    page.write(path)


def _add_scores(page: Page, scores: dict[str, float], held: HeldOut, show: Lengths) -> None:
    rock = held.at_rock
    page.heading("Held-out against logged")
    page.paragraph(
        f"The holes were dealt at random into {FOLDS} folds, with holes within {TOGETHER:g} m of each other "
        "kept together where possible. Each fold's depths and intervals were predicted from "
        f"the other folds. The scores are at the {counted(len(rock), 'hole')} that reached rock."
    )
    of_level = r_squared(rock.holes.ground - rock.holes.depth, rock.residual)
    rows = [
        ("Mean absolute error (MAE)", "The average miss", number(scores["MAE"]), show.symbol),
        ("Root mean square error (RMSE)", "Weighs large misses more", number(scores["RMSE"]), show.symbol),
        (
            "Bias",
            "Positive if rock was deeper than predicted",
            show.bare(rock.residual.mean(), True),
            show.symbol,
        ),
        ("CRPS", "Scores the depth and its uncertainty together", number(scores["CRPS"]), show.symbol),
        ("R² of depth", "1 is perfect; 0 is no better than the average depth", number(scores["R2"]), ""),
        ("R² of level", "On a hill it flatters any method: judge by depth", number(of_level), ""),
        ("90 % coverage", "Holes within their 90 % interval", number(100 * scores["COVERAGE_90"], 0), "%"),
    ]
    lines = [(name, meaning, f"{value} {unit}".strip()) for name, meaning, value, unit in rows]
    page.table(["Score", "Meaning", "Value"], lines, text_columns=2)
    if len(rock) < len(held):
        page.note("With short holes, some negative bias is right: holes reach rock where it is shallow.")
    caption = "Each hole's log against the prediction made without it. Perfect predictions lie on the line."
    if len(rock) <= plots.WITH_BARS:
        caption += " Bars are 90 % intervals."
    if len(rock) > plots.CROWD:
        caption += " Darker squares hold more holes."
    page.figure(plots.against_logged(held, show), caption)


def _add_calibration(page: Page, held: HeldOut) -> None:
    rock, rows, decimals = held.at_rock, [], int(len(held.at_rock) > 2000)
    for share in (0.5, 0.8, 0.9, 0.95):
        found = rock.coverage(share)
        low, high = plausible_shares(found, len(rock))
        inside = f"{round(found * len(rock)):,} of {len(rock):,}"
        plausible = f"{number(100 * low, decimals)} to {percent(high, decimals)}"
        rows.append((percent(share), inside, percent(found, decimals), plausible))
    page.heading("Calibration")
    page.table(["Stated interval", "Holes inside", "Share", "True share, with 95 % confidence"], rows)
    caption = (
        "Stated against found probabilities. If the uncertainty is right, the points keep to the grey band, "
        "which is what chance allows. On the left, points below it mean intervals that are too narrow; "
        "on the right, a map that is too shallow."
    )
    if len(rock) < len(held):
        caption += " Holes that reached rock are the shallow ones, so on the right judge by the orange line."
    page.figure(plots.calibration(held), caption)


def _add_short_holes(page: Page, held: HeldOut) -> None:
    if not (short := len(held) - len(held.at_rock)):
        return
    page.heading("Short holes", 3)
    page.paragraph(
        f"No error can be measured at the {counted(short, 'hole')} that stopped short, but each proves "
        "soil down to its end. Some should pass the depth predicted without them, since rock is as often "
        "deeper as shallower. If many more do, the map is too shallow."
    )
    rows = []
    for probability, name in ((0.5, "The median depth"), (0.95, "The 95 % depth quantile")):
        passed, expected = held.short_holes_passing(probability)
        should = f"{number(expected, 1 if expected < 10 else 0)} ({percent(expected / short)})"
        rows.append((name, f"{passed:,} ({percent(passed / short)})", should))
    page.table(["Held-out short holes that passed", "Did", "Should have"], rows)
    page.note(
        "The last column is what a right model would give, with the holes stopped where they were. "
        "It assumes that where a hole stopped did not depend on how near the rock was."
    )


def _add_distances(page: Page, rock: HeldOut, show: Lengths) -> None:
    page.heading("Error against distance to the nearest hole")
    caption = "Each error, against the distance to the nearest hole that its prediction used."
    if len(rock) >= 200:
        caption += " The largest hundredth are drawn at the top edge."
    page.figure(plots.error_by_distance(rock, show), caption)
    if len(rock) < FEW:
        page.note("There are too few holes to show how the error grows with distance.")
        return
    rows = [
        (
            f"{distance(band.distance.min())} to {distance(band.distance.max())}",
            f"{len(band):,}",
            show(band.mean_error()),
            show(band.interval_width()),
            percent(band.coverage(0.9)),
        )
        for band in rock.by_distance()
    ]
    page.table(["Nearest hole", "Holes", "Average error", "Width of 90 % interval", "Inside it"], rows)


def _add_residuals(page: Page, held: HeldOut, show: Lengths) -> None:
    rock = held.at_rock
    page.heading("Residual map")
    plans.add_residual_map(page, held, show)
    worst = rock.subset(np.argsort(-np.abs(rock.residual), kind="stable")[:_WORST])
    columns = (worst.holes.ids, worst.holes.depth, worst.residual, *worst.predicted.quantiles([0.05, 0.95]))
    rows = [
        (str(name), show(depth), show(depth - residual), f"{show(low)} to {show(high)}", show(residual, True))
        for name, depth, residual, low, high in zip(*columns, strict=True)
    ]
    page.table(["Largest misses", "Logged depth", "Predicted", "90 % interval", "Residual"], rows)


def _add_model(page: Page, fit: Fit, xy: np.ndarray) -> None:
    page.heading("What the model learnt")
    page.paragraph("This section describes the final model, fitted to all the holes. It is no test of it.")
    page.facts(fit.facts)
    if fit.importance:
        page.heading("Feature importance", 3)
        page.figure(
            plots.shares(fit.importance, "Share of the trees' gain (%)"),
            "What the trees drew on. Over the kriging backbone they only correct its errors, so an input "
            "that the kriging already uses, such as position, may rank low. Importance is not cause.",
        )
    elif "Trees" in fit.facts:
        page.note("The trees found nothing to learn, so no feature has any importance.")
    if fit.relevance_vectors is not None and len(fit.relevance_vectors):
        page.heading("Relevance vectors", 3)
        page.figure(
            plans.relevance_map(xy, fit.relevance_vectors),
            "The holes on which the trend's kernels are centred. Their widths are given above. "
            "All the holes shape the map, since what the trend leaves is kriged.",
        )
