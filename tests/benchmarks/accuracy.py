"""Five-fold scores on real sites, over the best peer's in the folder's `peers.csv`, as a Markdown table."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.sites import load_site
from rockhead.algorithms.models.distribution import Distribution
from rockhead.algorithms.models.kriging import Kriging
from rockhead.algorithms.models.nxgboost import NXGBoost
from rockhead.algorithms.models.rvm import RVM
from rockhead.algorithms.models.scores import covered, crps
from rockhead.algorithms.progress import SILENT

METHODS = {
    "nxgboost": NXGBoost(),
    "rvm": RVM(),
    "kriging": Kriging(),
    "nxgboost+smogn": NXGBoost(smogn=True),
    "nxgboost+tuning": NXGBoost(tune=True),
    "published": NXGBoost.published(),
    "published+smogn": replace(NXGBoost.published(), smogn=True),
}
SPLITS = ("fold", "block", "stopped")


def held_out(method, table, holes, split):
    training = holes
    if split == "stopped":
        stop = table.stop_depth.to_numpy()
        training = replace(holes, depth=np.minimum(holes.depth, stop), reached=holes.depth <= stop)
    folds, parts = table["block" if split == "block" else "fold"].to_numpy(), []
    for fold in np.unique(folds):
        model = method.fit(training.subset(folds != fold), 0, SILENT).model
        rows = np.flatnonzero(folds == fold)
        parts.append((rows, model.predict(holes.locations.subset(rows))))
    return Distribution.gathered(parts)


def score(method, split, sites, best):
    """Each site's CRPS over the best peer's, its coverage, and its CRPS in the deepest tenth, in metres."""
    for name, (table, holes) in sites.items():
        predicted = held_out(method, table, holes, split)
        each, deepest = crps(predicted, holes.depth), holes.depth >= np.quantile(holes.depth, 0.9)
        yield (
            each.mean() / best[name, split],
            covered(predicted, holes.depth, 0.9).mean(),
            each[deepest].mean(),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS)[:3])
    parser.add_argument("--splits", nargs="+", choices=SPLITS, default=SPLITS)
    parser.add_argument("--sites", nargs="+", help="by default, all that have peers")
    arguments = parser.parse_args()
    best = pd.read_csv(arguments.folder / "peers.csv").groupby(["site", "split"]).crps.min()
    sites = {
        name: load_site(arguments.folder / name) for name in arguments.sites or best.index.unique("site")
    }

    print("| Method | Split | CRPS ratio | Covered | Deepest tenth (m) |", " | ".join(sites), "|")
    print("|---" * (5 + len(sites)) + "|")
    for method in arguments.methods:
        for split in arguments.splits:
            ratio, coverage, deepest = np.array(list(score(METHODS[method], split, sites, best))).T
            mean_ratio, mean_deepest = np.exp(np.log([ratio, deepest]).mean(axis=1))
            by_site = " | ".join(f"{r:.3f} ({c:.0%})" for r, c in zip(ratio, coverage, strict=True))
            summary = f"**{mean_ratio:.3f}** | {coverage.mean():.1%} | {mean_deepest:.2f}"
            print(f"| {method} | {split} | {summary} | {by_site} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
