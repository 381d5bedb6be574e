import math
import random

import pytest

from rockhead.algorithms.geodata.hole_paths import HolePath
from rockhead.algorithms.geodata.logs import Interval, tidy_log
from rockhead.algorithms.geodata.picking import Pick, pick_rockhead


def log_of(metres):
    """A letter a metre: s is soil, R rock, ? unclassed, and a space is not logged."""
    values = {"s": False, "R": True, "?": None}
    return tidy_log(
        [Interval(top, top + 1, values[kind], top) for top, kind in enumerate(metres) if kind != " "]
    )


@pytest.mark.parametrize(
    ("metres", "depth", "reached", "words"),
    [
        ("ssRRR", 2, True, "Rock from 2 to 5"),
        ("RRR", 0, True, "Rock from 0"),
        ("sRRssRRR", 5, True, "skipped rock thinner than 3 at 1 to 3"),
        ("sssRR", 3, False, "ends in rock from 3 to 5"),
        ("sRRss", 5, False, "soil to 5"),
        ("sss??", 3, False, "unclassed from 3 to 5"),
        ("sRR R", 1, True, "gap from 3 to 4"),
        ("sR R", 1, False, "too little"),
        ("sR   RRR", 5, True, "rock may be higher"),
        ("s??RRR", 3, True, "unclassed from 1 to 3"),
        ("sRRRssss", 1, True, "4.00 of soil"),
    ],
)
def test_picks(metres, depth, reached, words):
    pick = pick_rockhead(log_of(metres), 3)
    assert (pick.depth, pick.reached) == (depth, reached)
    assert words in pick.reason


@pytest.mark.parametrize("metres", ["", "??"])
def test_a_log_that_says_nothing_proves_nothing(metres):
    pick = pick_rockhead(log_of(metres), 3)
    assert math.isnan(pick.depth)
    assert pick.reached is None


def test_a_seam_is_allowed_only_on_request():
    log = log_of("sRRRsRRRRR")
    assert [pick_rockhead(log, 5, share).depth for share in (1, 0.85, 0.8)] == [5, 5, 1]


def test_rounding_does_not_spoil_an_exact_thickness():
    assert pick_rockhead(tidy_log([Interval(0.8, 2.3, True, 0)]), 1.5).reached


def test_the_pick_is_the_first_thick_enough_rock():
    chance = random.Random(2)
    for _ in range(300):
        metres, thickness = "".join(chance.choices("sR", k=12)), chance.randint(0, 4)
        found = metres.find("R" * max(thickness, 1))
        pick = pick_rockhead(log_of(metres), thickness)
        assert (pick.depth, pick.reached) == (
            (found, True) if found >= 0 else (len(metres.rstrip("R")), False)
        )


@pytest.mark.parametrize(
    ("path", "place", "words"),
    [
        ("0:90:45", (0, 0, 10), ""),
        ("0:30:90", (8.66, 0, 5), "5.00 below the collar"),
        ("0:-30:180", (0, -8.66, 5), "taken as downwards"),
        ("0:30:", (0, 0, 5), "no bearing"),
        ("0:0:0", (0, 0, 10), "as vertical"),
        ("0:90:; 4:30:270; 20:10:0", (-5.196, 0, 7), "inclined"),
    ],
)
def test_a_pick_follows_its_hole(path, place, words):
    pick = Pick(10, True, "").along(HolePath.parse(path))
    assert (pick.east, pick.north, pick.depth) == pytest.approx(place, abs=1e-3)
    assert words in pick.reason
    assert str(HolePath.parse(path)) == path


def test_an_impossible_inclination_gives_no_pick():
    assert Pick(10, True, "").along(HolePath.parse("0:135:0")).reached is None
