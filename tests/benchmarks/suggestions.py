"""Do suggested holes teach more than random ones? `python tests/benchmarks/suggestions.py SITES`

Each trial holds out one fold of a site's holes that reached rock, starts from a random third of the rest,
and adds others in each strategy's order. Kriging is fitted afresh at each stage and scored on the fold.
No strategy sees the held-out holes, nor the depth of a hole before it is added.
"""

import argparse
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

sys.path.insert(0, str(Path(__file__).parents[1]))

from sites import load_site

from rockhead.algorithms.models.kriging import Kriging
from rockhead.algorithms.models.scores import scores
from rockhead.algorithms.products.suggestions import REACH_CHANCE, suggest
from rockhead.algorithms.progress import SILENT

SITES = (
    "uk-forth-north",
    "uk-forth-south",
    "hk-kaitak",
    "hk-kaitak-sports-park",
    "us-il-kane-600",
    "us-il-dupage",
    "ca-ab-oilsands",
)
MOST_HOLES = 600  # a larger site is cut to a round patch, which keeps its spacing
FEWER = 0.7


def largest_gaps(xy, start, pool, count):
    """Each time, the hole that is furthest from all those so far."""
    distance, order = KDTree(xy[start]).query(xy[pool])[0], []
    for _ in range(count):
        order.append(distance.argmax())
        distance = np.minimum(distance, np.hypot(*(xy[pool] - xy[pool[order[-1]]]).T))
        distance[order] = -1
    return pool[order]


def trial(holes, held_out, random):
    """Scores by strategy and by the share of the full budget, a third of the holes, that was added."""
    others = random.permutation(np.flatnonzero(~held_out))
    budget = len(others) // 3
    start, pool = others[:budget], others[budget:]

    def fit(added):
        return Kriging().fit(holes.subset(np.sort(np.append(start, added))), 0, SILENT).model

    def scored(strategy, share, model):
        predicted = model.predict(holes.locations.subset(held_out))
        return {"strategy": strategy, "added": share, **scores(predicted, holes.depth[held_out])}

    first = fit(pool[:0])
    # The area of interest is where the site's engineers chose to drill, less the held-out holes. Its points
    # are moved aside, or a candidate would be credited with its very spot.
    area, candidates = holes.locations.subset(others), holes.locations.subset(pool)
    spacing = np.median(KDTree(area.xy).query(area.xy, [2])[0])
    area = replace(area, xy=area.xy + random.normal(0, spacing, area.xy.shape))
    ranked = suggest(first, holes.subset(start), area, np.ones(len(area)), candidates, budget, None, SILENT)
    orders = {
        "suggested": pool[ranked.rows],
        "largest gap": largest_gaps(holes.xy, start, pool, budget),
        "random": pool[:budget],
    }
    chosen = holes.subset(orders["suggested"])
    reached = chosen.depth <= first.predict(chosen.locations).quantiles([REACH_CHANCE])[0]
    yield scored("none", 0, first) | {"reached": reached.mean()}
    for strategy, order in orders.items():
        for share in (FEWER, 1):
            yield scored(strategy, share, fit(order[: round(share * budget)]))


def site_trials(folder, count, seed):
    table, holes = load_site(folder)
    patch = np.argsort(np.hypot(*(holes.xy - np.median(holes.xy, axis=0)).T))[:MOST_HOLES]
    holes, folds = holes.subset(patch), table.fold.to_numpy()[patch]
    for number in range(count):
        for row in trial(holes, folds == number % 5, np.random.default_rng([seed, number])):
            yield {"site": folder.name, "trial": number, **row}


def summarise(results):
    reached = results.groupby("site").reached.mean()
    print(f"\nSuggested holes that reach rock by the depth to drill to: {reached.mean():.1%}")
    print(reached.round(3).to_string())
    for score in ("RMSE", "MAE", "CRPS"):
        table = results.pivot_table(score, "site", ["added", "strategy"])
        ratios = table.div(table[1, "random"], axis=0)
        ratios.loc["geometric mean"] = np.exp(np.log(ratios).mean())
        print(f"\n{score} over that of the full budget at random\n{ratios.round(3).to_string()}")
        trials = np.log(results.pivot_table(score, ["site", "trial"], ["added", "strategy"]))
        error = (trials[FEWER, "suggested"] - trials[1, "random"]).sem()
        print(f"Standard error of the mean for {FEWER:.0%} suggested: {error:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = []
    for name in SITES:
        rows += site_trials(options.sites / name, options.trials, options.seed)
        print(f"{name}: {time.process_time():.0f} s of CPU so far", flush=True)
    summarise(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
