"""Cross-validating methods side by side. Everything is fitted, tuned and calibrated on training folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..geodata.boreholes import Boreholes, Locations
from ..models.distribution import Distribution
from ..models.scores import covered, crps, r_squared, scores
from ..progress import Progress
from .contenders import Contender
from .held_out import HeldOut, held_out_at
from .site import Site
from .splits import NEVER, Split

ALL = "all"  # the name of the folds together
MOST_TRAINING_SCORED = 2000  # holes a fold
_AT_ONCE = 1000  # holes predicted between looks for a cancel
_OF_LENGTH = ("rmse", "mae", "crps")
_MEASURES = ("r2_depth", "r2_level", "rmse", "mae", "ev_depth", "ev_level", "crps", "cover_90", "cover_95")

Scores = dict[str, float]


@dataclass(frozen=True)
class Result:
    """One method's. Scores follow the folds, and end with all of them together."""

    contender: Contender
    held: HeldOut
    held_out_scores: list[Scores]
    training_scores: list[Scores]

    def crps(self) -> np.ndarray:
        rock = self.held.at_rock
        return crps(rock.predicted, rock.holes.depth)


@dataclass(frozen=True)
class Validation:
    site: Site
    split: Split
    results: list[Result]  # from the lowest CRPS to the highest

    @property
    def held_rows(self) -> np.ndarray:
        """The holes that each result's `held` follows."""
        return np.flatnonzero(self.split.folds != NEVER)

    def score_columns(self) -> dict[str, list[Any]]:
        """A row for each method and fold, after the rows for all the folds together."""
        together = f"{ALL} folds" if ALL in self.split.names else ALL
        names = list(enumerate([*self.split.names, together]))
        pairs = [(result, names[-1]) for result in self.results]
        pairs += [(result, name) for result in self.results for name in names[:-1]]
        rows = [
            {"method": one.contender.key, "name": one.contender.name}
            | {"smogn": one.contender.smogn, "tuned": one.contender.tuned, "fold": name}
            | self._in_unit(one.held_out_scores[fold], "")
            | self._in_unit(one.training_scores[fold], "train_")
            for one, (fold, name) in pairs
        ]
        return {column: [row[column] for row in rows] for column in rows[0]}

    def row_columns(self) -> dict[str, Any]:
        """What to add to each input row. `residual` is the best method's."""
        holes, outcomes = self.site.holes, self.site.outcomes
        lengths = {"used_depth": holes.depth, "residual": self._residual(self.results[0])}
        for result in self.results:
            name, predicted = result.contender.id, result.held.predicted
            lengths[f"{name}_depth"] = self._at_holes(predicted.mean())
            lengths[f"{name}_residual"] = self._residual(result)
            if result.contender.probabilistic:
                spread = zip(
                    ("sd", "p05", "p95"), (predicted.sd(), *predicted.quantiles([0.05, 0.95])), strict=True
                )
                lengths |= {f"{name}_{part}": self._at_holes(values) for part, values in spread}
        folds = np.where(outcomes.hole >= 0, self.split.folds[outcomes.hole], NEVER)
        return {
            "status": outcomes.status,
            "reason": outcomes.reasons,
            "fold": [None if fold == NEVER else self.split.names[fold] for fold in folds.tolist()],
            **{
                name: outcomes.at_rows(length / self.site.vertical_unit).round(4)
                for name, length in lengths.items()
            },
        }

    def _in_unit(self, found: Scores, prefix: str) -> Scores:
        unit = self.site.vertical_unit
        return {prefix + name: value / unit if name in _OF_LENGTH else value for name, value in found.items()}

    def _residual(self, result: Result) -> np.ndarray:
        return self._at_holes(np.where(result.held.holes.reached, result.held.residual, np.nan))

    def _at_holes(self, held: np.ndarray) -> np.ndarray:
        values = np.full(len(self.site.holes), np.nan)
        values[self.held_rows] = held
        return values


def validate(
    site: Site, split: Split, contenders: Sequence[Contender], seed: int, progress: Progress
) -> Validation:
    for fold in range(len(split.names)):
        training = site.holes.subset(split.folds != fold)
        for contender in contenders:
            contender.check(training)
    results = []
    for contender, part in progress.each(contenders):
        progress.say(f"Cross-validating {contender.name}…")
        results.append(_cross_validate(site, split, contender, seed, part))
    return Validation(site, split, sorted(results, key=lambda result: result.held_out_scores[-1]["crps"]))


def measures(holes: Boreholes, predicted: Distribution, has_intervals: bool) -> Scores:
    """At the holes that reached rock. The CRPS of a bare estimate is its absolute error."""
    holes, predicted = holes.subset(holes.scored), predicted.subset(holes.scored)
    if not len(holes):
        return {"holes": 0} | dict.fromkeys(_MEASURES, np.nan)
    found, error = scores(predicted, holes.depth), holes.depth - predicted.mean()
    level = holes.ground - holes.depth
    return {
        "holes": len(holes),
        "r2_depth": found["R2"],
        "r2_level": r_squared(level, error),
        "rmse": found["RMSE"],
        "mae": found["MAE"],
        # Explained variance is R² that forgives a constant bias.
        "ev_depth": r_squared(holes.depth, error - error.mean()),
        "ev_level": r_squared(level, error - error.mean()),
        "crps": found["CRPS"],
        "cover_90": found["COVERAGE_90"] if has_intervals else np.nan,
        "cover_95": float(covered(predicted, holes.depth, 0.95).mean()) if has_intervals else np.nan,
    }


def _cross_validate(site: Site, split: Split, contender: Contender, seed: int, progress: Progress) -> Result:
    holes, random = site.holes, np.random.default_rng(seed)
    unseen, seen = [], []
    for fold, part in progress.each(range(len(split.names))):
        held = split.folds == fold
        predict = contender.fit(replace(site, holes=holes.subset(~held)), seed, part)
        sample = np.sort(random.permutation(np.flatnonzero(~held & holes.scored))[:MOST_TRAINING_SCORED])
        unseen.append((np.flatnonzero(held), _predicted(predict, holes.subset(held).locations, part)))
        seen.append((sample, _predicted(predict, holes.subset(sample).locations, part)))

    def scored(parts: list[tuple[np.ndarray, Distribution]]) -> list[Scores]:
        together = np.concatenate([rows for rows, _ in parts]), _joined([predicted for _, predicted in parts])
        return [
            measures(holes.subset(rows), one, contender.probabilistic) for rows, one in [*parts, together]
        ]

    never = np.flatnonzero(split.folds == NEVER)
    everywhere = Distribution.gathered([*unseen, (never, Distribution.normal(np.zeros(len(never)), 0))])
    return Result(contender, held_out_at(holes, everywhere, split.folds), scored(unseen), scored(seen))


def _predicted(
    predict: Callable[[Locations], Distribution], at: Locations, progress: Progress
) -> Distribution:
    parts = []
    for start in range(0, len(at), _AT_ONCE):
        progress.check()
        parts.append(predict(at.subset(slice(start, start + _AT_ONCE))))
    return _joined(parts)


def _joined(parts: Sequence[Distribution]) -> Distribution:
    return Distribution(np.hstack([part.table for part in parts]))
