"""How far to trust a map, in plain words."""

import numpy as np
from scipy.special import pdtrc

from ...models.scores import r_squared
from ..held_out import HeldOut, plausible_shares
from .lengths import Lengths, distance
from .page import Page, counted, percent

FEW = 30  # holes that reached rock: with fewer, the scores are themselves rough
_VERY_FEW = 10
_LEAST_SKILL = 0.1  # R² of depth


def add_trust(page: Page, held: HeldOut, collar_minus_dem: np.ndarray, has_dem: bool, show: Lengths) -> None:
    rock = held.at_rock
    page.heading("How far to trust this map")
    if len(rock) < FEW:  # then the warning matters more than the figures
        page.verdict(_too_few(len(rock)), caution=True)
    page.verdict(_headline(rock, show))
    if doubts := _doubts(held):
        page.verdict(" ".join(doubts), caution=True)
    page.points(
        [
            ("The stated uncertainty.", _intervals(rock, show)),
            ("Away from the holes.", _distances(rock, show)),
            ("Deep rock.", _short_holes(held)),
            ("The ground surface.", _ground(collar_minus_dem, has_dem, show)),
            (
                "What no test here can show.",
                "A buried channel, fault or pinnacle that no hole met is not on the map, and a boulder "
                "logged as rock is. Prove rock by drilling wherever the design depends on it.",
            ),
        ]
    )


def _headline(rock: HeldOut, show: Lengths) -> str:
    error = np.abs(rock.residual)
    if len(rock) == 1:
        return f"Only one hole reached rock. Predicted without it, its depth was out by {show(error[0])}."
    spread = (
        f"Half were within {show(np.median(error))}, and the worst was out by {show(error.max())}."
        if len(rock) < FEW
        else f"Nine in ten were within {show(np.quantile(error, 0.9))}, "
        f"and the worst was out by {show(error.max())}."
    )
    return (
        f"Between the holes, depth to rock was out by {show(rock.mean_error())} on average. That comes from "
        f"predicting each of the {len(rock):,} holes that reached rock without using it. {spread}"
    )


def _too_few(count: int) -> str:
    rough = (
        f"With only {counted(count, 'hole')} to rock, every score here is itself rough, and the true errors "
        "may be much larger."
    )
    sketch = " This map is a first sketch: use it to plan more holes, not to design on."
    return rough + sketch * (count < _VERY_FEW)


def _doubts(held: HeldOut) -> list[str]:
    """What should stop a reader from taking the map at its word."""
    rock, doubts = held.at_rock, []
    if r_squared(rock.holes.depth, rock.residual) < _LEAST_SKILL:
        doubts.append(
            "Between the holes the map did little or no better than their average depth would. "
            "Do not rely on the shapes that it draws."
        )
    if plausible_shares(rock.coverage(0.9), len(rock))[1] < 0.88:
        doubts.append(
            f"The 90 % intervals held only {percent(rock.coverage(0.9))} of the holes that reached rock. "
            "Allow for more uncertainty than the maps state."
        )
    if too_shallow(held):
        doubts.append(
            "More short holes passed the predicted rock than should have: the map may be too shallow."
        )
    return doubts


def too_shallow(held: HeldOut) -> bool:
    """Whether the short holes that passed the predicted depths are too many to be chance."""
    counts = (held.short_holes_passing(probability) for probability in (0.5, 0.95))
    return any(passed > 2 and pdtrc(passed - 1, expected) < 0.01 for passed, expected in counts)


def _intervals(rock: HeldOut, show: Lengths) -> str:
    share = rock.coverage(0.9)
    low, high = plausible_shares(share, len(rock))
    if len(rock) < FEW:
        held = f"{round(share * len(rock))} of {len(rock)}"
        judged = (
            f"too few to judge by: the true share could be anything from {percent(low)} to {percent(high)}"
        )
    else:
        held = f"{percent(share)} of them"
        if low > 0.92:
            judged = "so the intervals are on the cautious side"
        elif high < 0.88:
            judged = "so the intervals are too narrow"
        else:
            judged = (
                "which is near enough, given their number" if abs(share - 0.9) > 0.025 else "as it should"
            )
    return (
        f"The 90 % interval, from the 5 % to the 95 % quantile, should hold nine holes in ten. "
        f"It held {held}, {judged}. It was typically {show(rock.interval_width())} wide."
    )


def _distances(rock: HeldOut, show: Lengths) -> str:
    near, *rest = rock.by_distance()
    tested = distance(float(np.quantile(rock.distance, max(0.95, 1 - 100 / len(rock)))))
    limit = f"Farther than about {tested} from a hole, the map is extrapolation that has hardly been tested."
    if not rest:
        return limit
    return (
        f"Within {distance(near.distance.max())} of a hole, the average error was {show(near.mean_error())}; "
        f"beyond {distance(rest[-1].distance.min())}, it was {show(rest[-1].mean_error())}. {limit}"
    )


def _short_holes(held: HeldOut) -> str:
    short = len(held) - len(held.at_rock)
    if not short:
        return (
            "Errors can be measured only at holes that reached rock, which tend to be the shallow ones. "
            "No short holes were given. If any were drilled and left out, the map is probably too shallow."
        )
    passed, expected = held.short_holes_passing(0.5)
    return (
        "Errors can be measured only at holes that reached rock, which tend to be the shallow ones. "
        f"Of the {counted(short, 'hole')} that stopped short, {passed:,} went below the rock predicted "
        f"without them; about {expected:,.0f} should have."
    )


def _ground(collar_minus_dem: np.ndarray, has_dem: bool, show: Lengths) -> str:
    lead = "A mapped depth is the DEM minus the rock level, so it carries the DEM's error too"
    if not has_dem:
        return (
            f"{lead}. This fit had no DEM: its errors are of depth below known collars, and leave that out."
        )
    if not len(collar_minus_dem):
        return (
            f"{lead}. No collar levels were given, so that error could not be measured, and since the DEM "
            "stood in for the collars, it is in the rock levels as well."
        )
    low, median, high = np.quantile(collar_minus_dem, [0.05, 0.5, 0.95])
    middle = f", and nine in ten lie between {show(low, True)} and {show(high, True)}"
    return (
        f"{lead}, which the figures here leave out. At {counted(len(collar_minus_dem), 'hole')}, "
        f"collar minus DEM has a median of {show(median, True)}{middle * (len(collar_minus_dem) >= 10)}."
    )
