"""A synthetic site of fill, clay and limestone, 90 by 50 by 30 m, whose contacts are known everywhere."""

import csv

import hillside
import numpy as np

import support
from rockhead.algorithms.models.strata_columns import Columns

STRATA = ("fill", "clay", "limestone")
CORNER, SIDES, LENGTH = np.array([hillside.WEST + 500.0, hillside.NORTH - 500.0]), np.array([90, 50]), 30.0


def contacts(xy, seed=0):
    """A row per place. Rockhead rolls by some 4 m over tens of metres, with 0.7 m of finer relief."""
    generator = np.random.default_rng(seed)

    def relief(scale):
        waves, phases = generator.normal(0, 1 / scale, (2, 40)), generator.uniform(0, 2 * np.pi, 40)
        return np.cos((xy - CORNER) @ waves + phases).sum(axis=1) / 20**0.5

    fill = np.maximum(3 + relief(30), 0)
    return np.column_stack([fill, np.clip(16 + 4 * relief(30) + 0.7 * relief(8), fill, LENGTH - 1)]).round(2)


def spread(count, seed=0):
    """Holes as an engineer would set them out: at random, but each well away from those before it."""
    generator = np.random.default_rng(seed)
    xy = generator.random((1, 2)) * SIDES
    while len(xy) < count:
        tries = generator.random((10, 2)) * SIDES
        xy = np.vstack([xy, tries[np.linalg.norm(tries[:, None] - xy, axis=2).min(axis=1).argmax()]])
    return (CORNER + xy).round(2)


def logs(depths, ends=LENGTH):
    """Rows of top, base and stratum number for each hole."""
    found = []
    for row, end in zip(depths, np.broadcast_to(ends, len(depths)), strict=True):
        edges = np.minimum([0, *row, end], end)
        log = np.column_stack([edges[:-1], edges[1:], np.arange(len(row) + 1)])
        found.append(log[log[:, 1] > log[:, 0]])
    return found


def drilled(xy, depths, ends=LENGTH):
    """`Boreholes` on level ground, and their `Columns`."""
    columns = Columns.of(logs(depths, ends), depths.shape[1] + 1)
    return support.boreholes(xy, 50.0, columns.depth[:, -1], columns.reached[:, -1]), columns


def write_tables(folder, xy, hole_logs, names=STRATA, unit=1.0, **more_columns):
    """The parameters of `strata` for these holes, on the hillside."""
    ids = [f"BH{number}" for number in range(len(xy))]
    holes = {"hole_id": ids, "x": xy[:, 0], "y": xy[:, 1], "collar": hillside.ground(*xy.T) / unit}
    holes |= more_columns
    intervals = [
        (hole, top / unit, base / unit, names[int(number)])
        for hole, log in zip(ids, hole_logs, strict=True)
        for top, base, number in log
    ]
    for name, rows in (
        ("holes", [list(holes), *zip(*holes.values(), strict=True)]),
        ("intervals", [("hole_id", "top", "base", "stratum"), *intervals]),
    ):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return {
        "INPUT": folder / "holes.csv",
        "INTERVALS": folder / "intervals.csv",
        "X_FIELD": "x",
        "Y_FIELD": "y",
        "CRS": "EPSG:26916",
        "GROUND_FIELD": "collar",
        "STRATA": ",".join(STRATA),
        "KERNEL": 1,
    }
