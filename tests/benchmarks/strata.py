"""Accuracy and speed of `strata`: python tests/benchmarks/strata.py SITES [PART ...].

The parts are "speed", "synthetic" and the names of sites. Everything is fitted again without each fold.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

import layered_site
from sites import load_site

from rockhead.algorithms.models.kernels import KERNELS
from rockhead.algorithms.models.strata_columns import Columns
from rockhead.algorithms.models.strata_fit import Strata
from rockhead.algorithms.models.strata_machine import Samples
from rockhead.algorithms.products.strata_trials import INVERSE_DISTANCE, MODEL, Score, rivals
from rockhead.algorithms.progress import SILENT

KAI_TAK = ("fill", "marine", "alluvium", "saprolite", "rock")
SITES = {
    "hk-kaitak-sports-park": KAI_TAK,
    "hk-kaitak": KAI_TAK,
    "uk-kelvinside": ("made_ground", "till", "rock"),
}
SYNTHETIC_SITES = 20


def predicted(names, holes, columns, tested):
    """Each method's contacts at the `tested` holes, and whether the model's 90 % interval holds rockhead."""
    known, logs, at = holes.subset(~tested), columns.subset(np.flatnonzero(~tested)), holes.subset(tested)
    fit = Strata(names, logs).fit(known, 1, SILENT)
    widths = {kernel: found[0] for kernel, found in fit.searches.items()}
    contacts = {MODEL: fit.model.stratum_tops(at.locations)[1:].T}
    contacts |= {name: predict(at.xy) for name, predict in rivals(known.xy, logs, widths, 1, SILENT).items()}
    low, high = fit.model.predict(at.locations).quantiles([0.05, 0.95])
    return contacts, ((low <= at.depth) & (at.depth <= high))[at.reached]


def score(title, names, trials):
    """A trial is holes, their columns, and which of them to test."""
    results = [predicted(names, *trial) for trial in trials]
    logs = [columns.logs[row] for _, columns, tested in trials for row in np.flatnonzero(tested)]
    scores = {
        method: Score.of(Columns.of(logs, len(names)), np.vstack([found[method] for found, _ in results]))
        for method in results[0][0]
    }
    rival = scores[INVERSE_DISTANCE].delta()[-1]
    table = pd.DataFrame(
        [[each.omega(), *each.delta(), each.delta()[-1] / rival] for each in scores.values()],
        list(scores),
        ["Ω", *(f"Δ {name}" for name in names[1:]), "rockhead over inverse distance"],
    )
    coverage = np.concatenate([inside for _, inside in results]).mean()
    print(f"\n{title}: 90 % intervals hold {coverage:.0%}\n{table.round(3).to_string()}", flush=True)


def real_site(folder):
    names, (table, holes) = SITES[folder.name], load_site(folder, rock_only=False)
    intervals = pd.read_csv(folder / "intervals.csv", dtype={"hole_id": str}).sort_values("top")
    intervals["stratum"] = intervals.stratum.map(names.index)
    logs = {
        hole: log[["top", "base", "stratum"]].to_numpy(float) for hole, log in intervals.groupby("hole_id")
    }
    columns = Columns.of([logs[hole] for hole in holes.ids], len(names))
    score(folder.name, names, [(holes, columns, table.fold.to_numpy() == fold) for fold in range(5)])


def synthetic():
    trials = []
    for seed in range(SYNTHETIC_SITES):
        xy = layered_site.spread(15, seed)
        trials.append((*layered_site.drilled(xy, layered_site.contacts(xy, seed)), np.arange(15) >= 10))
    score(
        f"{SYNTHETIC_SITES} synthetic sites (the paper, on other data: Ω 0.96, Δ 1.0 m)",
        layered_site.STRATA,
        trials,
    )


def speed():
    def timed(label, job, *arguments):
        start = time.process_time()
        result = job(*arguments)
        print(f"{label}: {time.process_time() - start:.2f} s of CPU", flush=True)
        return result

    for count in (10, 1000):
        xy = layered_site.spread(count)
        holes, columns = layered_site.drilled(xy, layered_site.contacts(xy))
        for kernel in KERNELS:
            timed(f"{count} holes, swarm search, {kernel}", Samples.of(xy, columns, 1).search, kernel, SILENT)
        fit = timed(f"{count} holes, whole fit", Strata(layered_site.STRATA, columns).fit, holes, 1, SILENT)
    cells = layered_site.CORNER + np.mgrid[:500, :500].reshape(2, -1).T / 500 * layered_site.SIDES
    at = layered_site.support.boreholes(cells, 50.0, 0).locations
    timed("Both contacts at 250,000 cells", fit.model.stratum_tops, at)


if __name__ == "__main__":
    for part in sys.argv[2:] or ["speed", "synthetic", *SITES]:
        if part in SITES:
            real_site(Path(sys.argv[1]) / part)
        else:
            {"speed": speed, "synthetic": synthetic}[part]()
