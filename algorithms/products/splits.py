"""Ways to hold holes out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import RockheadError
from ..geodata.boreholes import Boreholes
from ..models.folds import TOGETHER, random_folds

MOST_FOLDS = 50
NEVER = -1  # the fold of outcrops, and of holes that only ever train
_BLOCKS_A_FOLD = 8
_FEWEST_TRAINING = 3


@dataclass(frozen=True)
class Split:
    folds: np.ndarray  # each hole's, numbered from 0
    names: tuple[str, ...]  # of the folds
    description: str  # a sentence for the report


def at_random(holes: Boreholes, count: int, seed: int) -> Split:
    """With five folds, these are the folds behind a fit's own scores."""
    words = f"at random, with holes within {TOGETHER:g} m of each other kept together where possible"
    folds = random_folds(holes.xy, count, seed)
    return _checked(
        holes, folds, f"The holes were dealt into folds {words}. This tests prediction between holes."
    )


def eighty_twenty(holes: Boreholes, seed: int) -> Split:
    """Of five random folds, the one that is nearest to a fifth of the holes that reached rock."""
    folds = random_folds(holes.xy, 5, seed)
    sizes = np.bincount(folds[holes.scored])
    test = np.where(sizes > 0, np.abs(sizes - sizes.sum() / 5), np.inf).argmin()
    return _checked(
        holes,
        np.where(folds == test, 0, NEVER),
        "A random fifth of the holes was held out once, as in the N-XGBoost paper, but with holes within "
        f"{TOGETHER:g} m of each other kept together. One draw is a noisy test: another seed may "
        "change the order.",
    )


def in_blocks(holes: Boreholes, count: int, size: float | None, seed: int) -> Split:
    """Whole squares, each to the fold that so far has the fewest holes that reached rock."""
    drilled = ~holes.outcrop
    size = size or _block_size(holes.xy[holes.scored], _BLOCKS_A_FOLD * count)
    block = _blocks(holes.xy[drilled], size)
    if block.max() == 0:
        raise RockheadError(
            f"All the holes lie in one block of {size:,.0f} m: choose a smaller BLOCK_SIZE or another split."
        )
    # Short holes count a little, so that blocks with nothing else are shared out too.
    weight = np.bincount(block, holes.reached[drilled] + 1e-3)
    totals, fold_of = np.zeros(count), np.empty(len(weight), int)
    for chosen in np.argsort(-weight * np.random.default_rng(seed).uniform(0.5, 1, len(weight))):
        fold_of[chosen] = totals.argmin()
        totals[fold_of[chosen]] += weight[chosen]
    folds = np.full(len(holes), NEVER)
    folds[drilled] = fold_of[block]
    words = (
        f"The site was cut into {len(weight):,} squares of {size:,.0f} m, and whole squares were held out."
    )
    return _checked(holes, folds, f"{words} This tests prediction in gaps.")


def by_labels(holes: Boreholes, labels: Sequence[str], column: str) -> Split:
    """Each label is a fold. A hole with none always trains."""
    names = sorted(
        set(labels) - {""}, key=lambda name: (len(name), name) if name.isdigit() else (np.inf, name)
    )
    if not 0 < len(names) <= MOST_FOLDS:
        raise RockheadError(
            f"The column '{column}' has {len(names):,} different values at the holes, and each is a fold: "
            f"choose a column with 2 to {MOST_FOLDS}."
        )
    number = {name: fold for fold, name in enumerate(names)}
    folds = np.array([number.get(label, NEVER) for label in labels])
    words = f"Each value of the column '{column}' was held out in turn."
    if blank := int(np.sum((folds == NEVER) & ~holes.outcrop)):
        words += f" Holes with no value ({blank:,}) were used for training only."
    return _checked(holes, folds, words, names)


def _checked(holes: Boreholes, folds: np.ndarray, description: str, names: Sequence[str] = ()) -> Split:
    folds = np.where(holes.outcrop, NEVER, folds)
    if not (holes.scored & (folds != NEVER)).any():
        raise RockheadError("No held-out hole reached rock, so nothing can be scored: choose another split.")
    used = np.unique(folds[folds != NEVER])
    names = [names[fold] if names else str(number + 1) for number, fold in enumerate(used)]
    for fold, name in zip(used, names, strict=True):
        training = (folds != fold) & ~holes.outcrop
        if training.sum() < _FEWEST_TRAINING or not holes.reached[training].any():
            raise RockheadError(
                f"Holding out fold '{name}' leaves {training.sum():,} holes to train on, of which "
                f"{holes.reached[training].sum():,} reached rock, and it takes {_FEWEST_TRAINING} with "
                "one to rock: choose another split, or add holes."
            )
    return Split(np.where(folds == NEVER, NEVER, np.searchsorted(used, folds)), tuple(names), description)


def _blocks(xy: np.ndarray, size: float) -> np.ndarray:
    column, row = ((xy - xy.min(axis=0)) // size).T
    return np.unique(column * (row.max() + 1) + row, return_inverse=True)[1]


def _block_size(xy: np.ndarray, wanted: int) -> float:
    """The largest round size that gives so many blocks, or with few holes, a block for every two."""
    wanted = min(wanted, max(len(np.unique(xy, axis=0)) // 2, 2))
    size = float(np.ptp(xy, axis=0).max())
    while size > TOGETHER and _blocks(xy, size := float(f"{0.9 * size:.2g}")).max() + 1 < wanted:
        pass
    return max(size, TOGETHER)
