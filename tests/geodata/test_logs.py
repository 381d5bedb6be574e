import math
import random

from rockhead.algorithms.geodata.logs import Interval, tidy_log


def log_of(*rows):
    return tidy_log([Interval(*row, number) for number, row in enumerate(rows)])


def test_faults_are_mended_and_noted():
    log = log_of((6, 9, "rock"), (0, 5, "clay"), (2, 3, "sand"), (9, math.nan, "rock"))
    assert [interval[:3] for interval in log.intervals] == [
        (0, 2, "clay"),
        (2, 3, "sand"),
        (3, 5, "clay"),
        (6, 9, "rock"),
    ]
    assert log.problems == (
        "interval row 4 left out: no base depth",
        "rows were not in order of depth",
        "overlap from 2 to 3",
        "gap from 5 to 6",
    )


def test_a_tidy_log_covers_what_was_logged_once_in_any_order():
    chance = random.Random(1)
    for _ in range(200):
        rows = [
            (top := chance.randrange(12), top + chance.randint(1, 5), chance.choice("ab")) for _ in range(6)
        ]
        metres = [
            [(metre, part.value) for part in log_of(*order).intervals for metre in range(part.top, part.base)]
            for order in (rows, chance.sample(rows, 6))
        ]
        assert metres[0] == metres[1]
        assert [metre for metre, _ in metres[0]] == sorted(
            {m for top, base, _ in rows for m in range(top, base)}
        )
