"""Is rock above a level as often as the model says? `python tests/benchmarks/design_levels.py SITES`

Each fold is held out in turn. The levels are 19 flat ones, spread over the rock levels of the other folds.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from suggestions import SITES, load_site

from rockhead.algorithms.models.kriging import Kriging
from rockhead.algorithms.models.nxgboost import NXGBoost
from rockhead.algorithms.progress import SILENT

METHODS = {"kriging": Kriging, "nxgboost": NXGBoost}
GIVEN = (0.2, 0.5, 0.8)  # each give or take 0.05


def outcomes(folder, method, split):
    table, holes = load_site(folder)
    for fold in range(5):
        held_out = table[split].to_numpy() == fold
        known, unseen = holes.subset(~held_out), holes.subset(held_out)
        predicted = method().fit(known, 0, SILENT).model.predict(unseen.locations)
        for level in np.percentile(known.ground - known.depth, range(5, 100, 5)):
            chance = predicted.probability_within(unseen.ground - level)
            above = unseen.ground - unseen.depth > level
            yield pd.DataFrame({"site": folder.name, "given": chance.round(1), "above": above})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path)
    parser.add_argument("--method", choices=METHODS, default="kriging")
    parser.add_argument("--split", choices=("fold", "block"), default="fold")
    options = parser.parse_args()
    method = METHODS[options.method]
    found = pd.concat(
        part for name in SITES for part in outcomes(options.sites / name, method, options.split)
    )
    table = found[found.given.isin(GIVEN)].pivot_table("above", "site", "given", ["mean", "count"])
    table.loc["mean of sites"] = table.mean()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
