"""The report that compares methods."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy.special import stdtrit

from ...progress import Progress
from ..held_out import plausible_shares
from ..validation import MOST_TRAINING_SCORED, Result, Validation
from . import comparison_plots, plans
from .inputs import add_inputs, add_outcomes
from .lengths import Lengths
from .page import Page, counted, number, percent
from .trust import FEW

_MOST_FOLD_COLUMNS = 10
_FEWEST_COMPARED = 10  # holes
_METHOD_NOTES = {
    "published": "N-XGBoost as published has no backbone, predicts level, is not calibrated and is fitted "
    "without short holes. Unlike the paper's, it stops early. The paper also used SMOGN and tuning, which "
    "apply here only where the name says so.",
    "idw": "Inverse distance is of depth, with power 2.",
}


def write_validation_report(
    validation: Validation,
    settings: Mapping[str, str],
    versions: Mapping[str, str],
    path: Path,
    progress: Progress,
) -> None:
    site, results = validation.site, validation.results
    show, count = Lengths(site.vertical_unit), len(results[0].held.at_rock)
    subtitle = (
        f"{counted(len(results), 'method')}, scored at {counted(count, 'held-out hole')} that reached rock"
    )
    page = Page("Rockhead methods compared", subtitle)
    for add in (_add_verdict, _add_scores, _add_folds, _add_training, _add_deep_rock, _add_plots, _add_plan):
        progress.check()
        add(page, validation, show)
    add_inputs(page, site.inputs, settings, versions)
    add_outcomes(page, site.outcomes)
    progress.check()
    page.write(path)


def _add_verdict(page: Page, validation: Validation, show: Lengths) -> None:
    best, *others = validation.results
    rock, scores = best.held.at_rock, best.held_out_scores[-1]
    page.heading("What the test shows")
    if len(rock) < FEW:
        page.verdict(
            f"With only {counted(len(rock), 'held-out hole')} to rock, the order of the methods is largely "
            "chance. Do not choose one on this test alone.",
            caution=True,
        )
    words = (
        f"{best.contender.name} {'scored best, with' if others else 'has'} a CRPS of {show(scores['crps'])}. "
    )
    words += f"Its depth to rock was out by {show(scores['mae'])} on average"
    if best.contender.probabilistic:
        words += f", and its 90 % interval held {percent(scores['cover_90'])} of the holes"
    page.verdict(f"{words}.")
    points = [("The split.", validation.split.description)]
    if tied := [one.contender.name for one in others if not _clearly_worse(one, best)]:
        points.append(("Too close to call.", f"Chance could explain its lead over: {'; '.join(tied)}."))
    closest = min(validation.results, key=lambda one: one.held_out_scores[-1]["rmse"])
    if (rmse := closest.held_out_scores[-1]["rmse"]) < 0.97 * scores["rmse"]:
        words = f"{closest.contender.name} had the lowest RMSE: {show(rmse)} against {show(scores['rmse'])}."
        points.append(("Uncertainty aside.", words))
    if narrow := [one.contender.name for one in validation.results if _too_narrow(one)]:
        points.append(("Overconfident.", f"The 90 % intervals held too few holes for: {'; '.join(narrow)}."))
    points.append(
        (
            "What the scores leave out.",
            "Errors are at holes that reached rock, which tend to be the shallow ones, and are of depth "
            "below the collar. A mapped depth carries the DEM's error too.",
        )
    )
    if short := len(best.held) - len(rock):
        points.append(
            (
                "Short holes.",
                f"{counted(short, 'held-out hole')} stopped short. A method that reads such holes rightly "
                "puts rock deeper, and scores at holes that reached rock punish it for that. "
                "See “Deep rock” before choosing.",
            )
        )
    page.points(points)


def _clearly_worse(one: Result, best: Result) -> bool:
    """A paired t test of CRPS, hole by hole, at 5 %."""
    gap = one.crps() - best.crps()
    if len(gap) < _FEWEST_COMPARED:
        return False
    return bool(gap.mean() > stdtrit(len(gap) - 1, 0.975) * gap.std(ddof=1) / np.sqrt(len(gap)))


def _too_narrow(one: Result) -> bool:
    scores = one.held_out_scores[-1]
    return (
        one.contender.probabilistic and plausible_shares(scores["cover_90"], int(scores["holes"]))[1] < 0.88
    )


def _add_scores(page: Page, validation: Validation, show: Lengths) -> None:
    results, rows = validation.results, []
    for one in results:
        scores = one.held_out_scores[-1]
        lengths = [show.bare(scores[name]) for name in ("crps", "rmse", "mae")]
        shares = [number(scores[name]) for name in ("r2_depth", "ev_depth", "r2_level")]
        rows.append(
            [one.contender.name, *lengths, *shares, percent(scores["cover_90"]), percent(scores["cover_95"])]
        )
    page.heading("Held-out scores")
    headings = [f"{name} ({show.symbol})" for name in ("CRPS", "RMSE", "MAE")]
    headings += [
        "R² of depth",
        "Explained variance of depth",
        "R² of level",
        "In 90 % interval",
        "In 95 % interval",
    ]
    page.table(["Method", *headings], rows)
    notes = [
        "Lower CRPS is better; it scores the depth and its uncertainty together. "
        "Judge R² by depth: on a hill, level flatters every method."
    ]
    if not all(one.contender.probabilistic for one in results):
        notes.append(
            "A method with no coverage gives no intervals, so its CRPS is its MAE: compare it with the "
            "others by RMSE and MAE too. It cannot read short holes either, and was fitted without them."
        )
    notes += [note for key, note in _METHOD_NOTES.items() if any(one.contender.key == key for one in results)]
    page.note(" ".join(notes))
    caption = "Scores of depth. Bars are for all the held-out holes, and dots for each fold."
    page.figure(comparison_plots.ranking(results, show), caption)


def _add_folds(page: Page, validation: Validation, show: Lengths) -> None:
    names, results = validation.split.names, validation.results
    if len(names) == 1:
        return
    shown = range(min(len(names), _MOST_FOLD_COLUMNS))
    page.heading(f"CRPS by fold ({show.symbol})", 3)
    rows = [["Holes scored", *(number(results[0].held_out_scores[fold]["holes"], 0) for fold in shown)]]
    rows += [
        [one.contender.name, *(show.bare(one.held_out_scores[fold]["crps"]) for fold in shown)]
        for one in results
    ]
    page.table(["Fold", *(names[fold] for fold in shown)], rows)
    page.note("The table of scores that goes with this report has every score for every fold.")


def _add_training(page: Page, validation: Validation, show: Lengths) -> None:
    rows = []
    for one in validation.results:
        pair = one.training_scores[-1], one.held_out_scores[-1]
        shares = [number(scores[name]) for name in ("r2_depth", "r2_level") for scores in pair]
        rows.append([one.contender.name, *(show.bare(scores["rmse"]) for scores in pair), *shares])
    page.heading("Training against held-out")
    names = (f"RMSE ({show.symbol})", "R² of depth", "R² of level")
    page.table(["Method", *(f"{name}, {kind}" for name in names for kind in ("training", "held out"))], rows)
    page.note(
        "Training scores are no test: a method that keeps to the logs is nearly perfect there by design. "
        f"They are taken at up to {MOST_TRAINING_SCORED:,} real training holes a fold."
    )


def _add_deep_rock(page: Page, validation: Validation, show: Lengths) -> None:
    first = validation.results[0].held
    depth, short = first.at_rock.holes.depth, ~first.holes.reached
    deepest = depth >= (limit := np.quantile(depth, 0.9))
    headings, rows = (
        ["Method", f"Deepest tenth: MAE ({show.symbol})", f"Deepest tenth: bias ({show.symbol})"],
        [],
    )
    for one in validation.results:
        error = one.held.at_rock.residual[deepest]
        rows.append([one.contender.name, show.bare(np.abs(error).mean()), show.bare(error.mean(), True)])
        if short.any() and one.contender.probabilistic:
            passed, expected = one.held.short_holes_passing(0.5)
            rows[-1] += [f"{passed:,}", number(expected, 0)]
        elif short.any():
            rows[-1] += [f"{np.sum(one.held.residual[short] > 0):,}", number(np.nan)]
    page.heading("Deep rock")
    page.table(headings + ["Short holes that passed its depth", "Should have"] * bool(short.any()), rows)
    words = (
        f"The deepest tenth is {counted(int(deepest.sum()), 'hole')} with rock at {show(limit)} or more. "
        "A positive bias is rock deeper than predicted; any method has some at holes picked for being deep."
    )
    if short.any():
        words += (
            f" Of the {counted(int(short.sum()), 'short hole')}, some should pass the median depth "
            "predicted without them. If many more do, the method is too shallow. "
            "How many should is known only with intervals."
        )
    page.note(words)


def _add_plots(page: Page, validation: Validation, show: Lengths) -> None:
    leading: dict[str, Result] = {}
    for one in validation.results:
        leading.setdefault(one.contender.key, one)
    results = list(leading.values())
    page.heading("Held-out against logged")
    caption = "Each hole's log against the prediction made without it. Perfect predictions lie on the line."
    caption += " Each method's best variant is shown." * (len(results) < len(validation.results))
    page.figure(comparison_plots.against_logged(results, show), caption)
    page.heading("Distance and calibration")
    caption = (
        "Error against distance to the nearest training hole, and how often the intervals held. The grey "
        "band is what chance allows; a line below it means intervals that are too narrow."
    )
    if len(results) > (most := len(comparison_plots.COLOURS)):
        caption += f" The best {most} methods are shown."
    page.figure(comparison_plots.intervals_and_distance(results[:most], show), caption)


def _add_plan(page: Page, validation: Validation, show: Lengths) -> None:
    best = validation.results[0]
    page.heading(f"Residual map: {best.contender.name}")
    plans.add_residual_map(page, best.held, show)
