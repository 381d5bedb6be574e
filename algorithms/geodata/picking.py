"""Rockhead in one hole's log, with the reason in words.

An interval's value is True for rock, False for soil, and None where the log does not say which.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .hole_paths import HolePath
from .logs import TOUCHING, Interval, Log

_ROUNDING = 1e-6
_LISTED = 3  # skipped bands and faults that a reason spells out


@dataclass(frozen=True)
class Pick:
    """`depth` is to rock if `reached`, else as far as soil is proved; NaN if nothing is.

    `east` and `north` are from the collar. All are in the log's unit.
    """

    depth: float
    reached: bool | None
    reason: str
    east: float = 0.0
    north: float = 0.0

    def along(self, path: HolePath) -> "Pick":
        """This pick, measured along a hole, at its true position and its vertical depth below the collar."""
        if self.reached is None:
            return self
        if not path.possible:
            return Pick(math.nan, None, f"No pick: the inclination is over 90 degrees. {self.reason}")
        east, north, down = (round(value, 6) + 0.0 for value in path.at(self.depth))
        notes = [self.reason]
        if path.inclined:
            notes.append(
                f"inclined hole: {self.depth:g} along it is {down:.2f} below the collar "
                f"and {math.hypot(east, north):.2f} from it in plan"
            )
        return replace(self, depth=down, reason="; ".join(notes + path.doubts()), east=east, north=north)


def pick_rockhead(log: Log, min_thickness: float, rock_share: float = 1.0) -> Pick:
    """The top of the first rock with `min_thickness` proved, of which at least `rock_share` is rock."""
    bands = _bands(log.intervals)
    if not bands:
        nothing = "no interval is classed as rock or soil" if log.intervals else "no log"
        return Pick(math.nan, None, _sentence([nothing, *_few(log.problems)]))
    rocks = [index for index, band in enumerate(bands) if band.value]
    index = next((index for index in rocks if _proves_rock(bands, index, min_thickness, rock_share)), None)
    reached = index is not None
    if index is None:
        index, length, notes = _short_hole(bands, min_thickness)
    else:
        length, notes = bands[index].top, _rock_notes(bands, index, min_thickness)
    if skipped := [f"{band.top:g} to {band.base:g}" for band in bands[:index] if band.value]:
        notes.append(f"skipped rock thinner than {min_thickness:g} at {', '.join(_few(skipped))}")
    soil_base = bands[index - 1].base if index else 0.0
    if length > soil_base + TOUCHING:
        notes.append(f"unlogged or unclassed from {soil_base:g} to {length:g}, so rock may be higher")
    if not reached and log.intervals[-1].base > bands[-1].base + TOUCHING:
        notes.append(f"unclassed from {bands[-1].base:g} to {log.intervals[-1].base:g}")
    return Pick(length, reached, _sentence([*notes, *_few(log.problems)]))


def _bands(intervals: Sequence[Interval]) -> list[Interval]:
    """Touching intervals of one class, merged. What is unclassed becomes a gap."""
    bands: list[Interval] = []
    for interval in intervals:
        if interval.value is None:
            continue
        if bands and bands[-1].value == interval.value and interval.top <= bands[-1].base + TOUCHING:
            bands[-1] = bands[-1]._replace(base=interval.base)
        else:
            bands.append(interval)
    return bands


def _proves_rock(bands: Sequence[Interval], first: int, min_thickness: float, rock_share: float) -> bool:
    """Lost core is common in rock, so a gap of up to half the rock above it is passed, but proves nothing."""
    rock = soil = unlogged = 0.0
    reached = bands[first].top
    for index in range(first, len(bands)):
        band = bands[index]
        unlogged += band.top - reached
        if unlogged > rock / 2 + TOUCHING:
            return False
        if band.value:
            rock += band.base - band.top
        else:
            soil += min(band.base - band.top, min_thickness - rock - soil)
        if soil > (1 - rock_share) * min_thickness + _ROUNDING:
            return False
        if rock + soil >= min_thickness - _ROUNDING:
            return True
        reached = band.base
    return False


def _rock_notes(bands: Sequence[Interval], index: int, min_thickness: float) -> list[str]:
    band = bands[index]
    notes = [f"rock from {band.top:g} to {band.base:g}"]
    if band.base - band.top < min_thickness - _ROUNDING:
        notes[0] += f", and enough more below to prove {min_thickness:g}"
    if soil := sum(lower.base - lower.top for lower in bands[index:] if not lower.value):
        notes.append(f"{soil:.2f} of soil or weaker ground is logged lower down")
    return notes


def _short_hole(bands: Sequence[Interval], min_thickness: float) -> tuple[int, float, list[str]]:
    """The first band below the last soil, how far soil is proved, and why."""
    index = max((index + 1 for index, band in enumerate(bands) if not band.value), default=0)
    if index == len(bands):
        return index, bands[-1].base, [f"short hole: soil to {bands[-1].base:g}, and no rock proved"]
    top, base = bands[index].top, bands[-1].base
    return (
        index,
        top,
        [f"short hole: ends in rock from {top:g} to {base:g}, too little to prove {min_thickness:g}"],
    )


def _few(notes: Sequence[str]) -> list[str]:
    more = [f"and {len(notes) - _LISTED} more"] if len(notes) > _LISTED else []
    return [*notes[:_LISTED], *more]


def _sentence(notes: Sequence[str]) -> str:
    text = "; ".join(notes)
    return text[0].upper() + text[1:]
