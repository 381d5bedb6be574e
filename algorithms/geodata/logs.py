"""Interval logs, tidied: in order of depth, with no overlaps, and with what was wrong noted."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..progress import SILENT, Progress

TOUCHING = 0.011  # depths are logged to 0.01, so a smaller gap or overlap is only rounding


class Interval(NamedTuple):
    """A stretch of a hole, measured along it from the collar."""

    top: float
    base: float
    value: Any  # what was logged: a stratum's name, whether it is rock, ...
    row: int  # of the table that it came from, counted from 0


@dataclass(frozen=True)
class Log:
    """One hole's intervals, top down. They never overlap, but there may be gaps."""

    intervals: tuple[Interval, ...] = ()
    problems: tuple[str, ...] = ()


def tidy_logs(
    ids: Sequence[str], top: np.ndarray, base: np.ndarray, values: Sequence[Any], progress: Progress = SILENT
) -> dict[str, Log]:
    """Each hole's log, from the columns of an interval table. A blank depth is NaN."""
    by_hole = defaultdict(list)
    for row, (hole, *logged) in enumerate(zip(ids, top.tolist(), base.tolist(), values, strict=True)):
        by_hole[hole].append(Interval(logged[0], logged[1], logged[2], row))
    logs = {}
    for hole, intervals in by_hole.items():
        progress.check()
        logs[hole] = tidy_log(intervals)
    return logs


def tidy_log(logged: Sequence[Interval]) -> Log:
    """The values at each depth do not depend on the order of the rows."""
    problems = [
        f"interval row {interval.row + 1} left out: {fault}"
        for interval in logged
        if (fault := depth_fault(interval.top, interval.base))
    ]
    sound = [interval for interval in logged if not depth_fault(interval.top, interval.base)]
    if any(lower.top < upper.top for upper, lower in pairwise(sound)):
        problems.append("rows were not in order of depth")
    problems += breaks(sound).values()
    return Log(tuple(without_overlaps(sound)), tuple(dict.fromkeys(problems)))


def depth_fault(top: float, base: float) -> str:
    """Why these depths do not make an interval, or nothing if they do."""
    if 0 <= top < base:
        return ""
    if np.isnan(top):
        return "no top depth"
    if np.isnan(base):
        return "no base depth"
    if top < 0:
        return "negative depth"
    return "no thickness" if top == base else "base above top"


def breaks(intervals: Sequence[Interval]) -> dict[int, str]:
    """The gap or overlap at the top of each interval that has one, by row."""
    found = {}
    reached = 0.0
    for top, base, _, row in sorted(intervals, key=lambda interval: interval[:2]):
        if top > reached + TOUCHING:
            found[row] = f"gap from {reached:g} to {top:g}"
        elif top < reached - TOUCHING:
            found[row] = f"overlap from {top:g} to {min(base, reached):g}"
        reached = max(reached, base)
    return found


def without_overlaps(intervals: Sequence[Interval]) -> list[Interval]:
    """Where intervals overlap, the one that starts deeper holds, then the thinner: it is the finer detail.

    Between two of the same depths the lower value holds, as text, so soil (False) comes before rock (True).
    """
    waiting = sorted(intervals, key=lambda interval: interval.top, reverse=True)
    depths = sorted({depth for interval in intervals for depth in interval[:2]})
    started: list[tuple[float, float, str, int, Interval]] = []
    pieces: list[Interval] = []
    for top, base in pairwise(depths):
        while waiting and waiting[-1].top <= top:
            new = waiting.pop()
            heapq.heappush(started, (-new.top, new.base, str(new.value), new.row, new))
        while started and started[0][1] <= top:
            heapq.heappop(started)
        if started:
            holder = started[0][-1]
            continues = pieces and pieces[-1].row == holder.row
            pieces.append(Interval(pieces.pop().top if continues else top, base, holder.value, holder.row))
    return pieces
