"""Where to drill next: the places that most reduce the variance of rockhead over an area.

What a hole will find is unknown, but under a Gaussian approximation the variance that it removes is not.
The model's correlation, conditioned on the holes so far, says how much one place tells of another, and the
model's own SD says how much there is to learn. Places are taken one at a time, the best first.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.spatial import KDTree

from ..geodata.boreholes import Boreholes, Locations
from ..models.interface import Model
from ..progress import Progress

MAX_CANDIDATES = 20_000
MAX_KNOWN = 2000  # existing holes conditioned on; the others still count, through the model's SD
NEIGHBOURS = 12
REACH_CHANCE = 0.9
_BATCH = 1000
_JITTER = 1e-4  # a model may have next to no noise, and holes may coincide


@dataclass(frozen=True)
class Suggestions:
    """The chosen candidates, best first."""

    rows: np.ndarray
    benefit: np.ndarray  # the share of today's weighted variance that each removes, after those before it
    sd_before: float  # root mean square over the area, in metres
    sd_after: np.ndarray


def suggest(
    model: Model,
    holes: Boreholes,
    area: Locations,
    shares: np.ndarray,
    candidates: Locations,
    count: int,
    design_level: float | None,
    progress: Progress,
) -> Suggestions:
    """`shares` weigh the points of `area`. `holes` have the same surroundings as the places."""
    predicted = model.predict(area)
    variance = shares / shares.sum() * predicted.sd() ** 2
    weights = variance
    if design_level is not None:
        chance = predicted.probability_within(area.ground - design_level)
        if (doubt := shares * chance * (1 - chance)).any():
            weights = doubt
        else:
            progress.warn(
                "Nowhere in the area is it in doubt whether rock is above the design level, so the level "
                "is ignored. Check its unit and datum."
            )
    weights = weights / max(weights.sum(), 1e-300)

    known = _nearest_known(holes, np.vstack([area.xy, candidates.xy]))
    links = _Links(model, known, area, candidates, progress.part(0, 0.7))
    rows: list[int] = []
    explained = []
    for _ in progress.part(0.7, 1).each(range(min(count, len(candidates)))):
        gain = links.gains(weights)
        gain[rows] = -1
        rows.append(int(gain.argmax()))
        explained.append(links.drill(rows[-1]))
    left = variance.sum() - np.cumsum(np.array(explained) @ variance)
    return Suggestions(
        np.array(rows), np.array(explained) @ weights, variance.sum() ** 0.5, np.sqrt(np.maximum(left, 0))
    )


def _nearest_known(holes: Boreholes, xy: np.ndarray) -> Locations:
    """The holes that found rock around these points: every point's nearest first, then its second, and so on.

    A short hole leaves rockhead to be found, so it counts only as far as it has narrowed the model's SD.
    """
    found = holes.locations.subset(holes.reached)
    _, neighbour = KDTree(found.xy).query(xy, list(range(1, min(NEIGHBOURS, len(found)) + 1)))
    rows, first_seen = np.unique(neighbour.T, return_index=True)
    return found.subset(rows[np.argsort(first_seen)[:MAX_KNOWN]])


class _Links:
    """Covariances between the area's points (rows) and the candidates (columns), given the holes so far.

    Each place is scaled to a variance of 1 before the first new hole.
    """

    def __init__(
        self, model: Model, known: Locations, area: Locations, candidates: Locations, progress: Progress
    ) -> None:
        self._model, self._known, self._candidates = model, known, candidates
        among_known = model.correlation(known, known).astype(float)
        np.fill_diagonal(among_known, 1 + _JITTER)
        self._factor = cholesky(among_known, lower=True)
        progress.check()
        area_told, area_sd = self._told(area)
        self._candidates_told = np.empty((len(known), len(candidates)))
        self._sd = np.empty(len(candidates))
        self._covariance = np.empty((len(area), len(candidates)))
        for start, _ in progress.each(range(0, len(candidates), _BATCH)):
            part = slice(start, start + _BATCH)
            told, sd = self._told(candidates.subset(part))
            covariance = model.correlation(area, candidates.subset(part)) - area_told.T @ told
            self._covariance[:, part] = covariance / area_sd[:, None] / sd
            self._candidates_told[:, part], self._sd[part] = told, sd
        self._variance = np.ones(len(candidates))
        self._drilled = np.empty((0, len(candidates)))

    def _told(self, places: Locations) -> tuple[np.ndarray, np.ndarray]:
        """What each known hole adds about each place, and the SD that is left."""
        told = solve_triangular(self._factor, self._model.correlation(self._known, places), lower=True)
        return told, np.sqrt(np.maximum(1 - np.square(told).sum(axis=0), 0) + _JITTER)

    def gains(self, weights: np.ndarray) -> np.ndarray:
        return np.einsum("a,ac,ac->c", weights, self._covariance, self._covariance) / self._variance

    def drill(self, row: int) -> np.ndarray:
        """Take in a hole at one candidate. The share of today's variance that each area point loses."""
        prior = self._model.correlation(self._candidates.subset(slice(row, row + 1)), self._candidates)[0]
        today = (prior - self._candidates_told[:, row] @ self._candidates_told) / self._sd[row] / self._sd
        sd = np.sqrt(self._variance[row])
        on_candidates = (today - self._drilled[:, row] @ self._drilled) / sd
        on_area = self._covariance[:, row] / sd
        self._covariance -= np.outer(on_area, on_candidates)
        self._variance = np.maximum(self._variance - on_candidates**2, _JITTER)
        self._drilled = np.vstack([self._drilled, on_candidates])
        return on_area**2
