from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import support
from rockhead.algorithms.errors import RockheadError
from rockhead.algorithms.products import splits


def site(seed, count=300, corridor=False):
    """Twenty holes have a twin 2 m away, a third are short, and the last ten rows are outcrops."""
    random = np.random.default_rng(seed)
    xy = random.uniform(0, [5000, 30 if corridor else 3000], (count, 2))
    xy[20:40] = xy[:20] + np.array([2, 0])
    holes = support.boreholes(xy, 0, 5, np.arange(count) % 3 > 0)
    return replace(holes, outcrop=np.arange(count) >= count - 10)


def gaps(holes, split):
    apart = np.where(split.folds[:, None] == split.folds, np.inf, cdist(holes.xy, holes.xy))
    return apart[~holes.outcrop][:, ~holes.outcrop].min(axis=1)


@pytest.mark.parametrize("corridor", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_folds_are_even_and_blocks_leave_wider_gaps(seed, corridor):
    holes = site(seed, corridor=corridor)
    at_random, blocks = splits.at_random(holes, 5, seed), splits.in_blocks(holes, 5, None, seed)
    for split in (at_random, blocks):
        assert split.names == ("1", "2", "3", "4", "5")
        assert ((split.folds == splits.NEVER) == holes.outcrop).all()
        assert np.bincount(split.folds[holes.scored]).min() > 0.13 * holes.scored.sum()
    assert gaps(holes, at_random).min() > 10
    assert np.median(gaps(holes, blocks)) > 1.5 * np.median(gaps(holes, at_random))


def test_eighty_twenty_holds_out_a_fifth_once():
    holes = site(0)
    split = splits.eighty_twenty(holes, 0)
    assert split.names == ("1",)
    assert np.mean(split.folds[holes.scored] == 0) == pytest.approx(0.2, abs=0.02)


def test_labels_are_folds_and_blanks_only_train():
    holes = support.boreholes(np.arange(12).reshape(6, 2), 0, 5)
    split = splits.by_labels(holes, ["10", "9", "", "<b>", "9", ""], "campaign")
    assert (split.names, split.folds.tolist()) == (("9", "10", "<b>"), [1, 0, -1, 2, 0, -1])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda holes: splits.by_labels(holes, ["a"] * 300, "c"), "leaves 0 holes"),
        (lambda holes: splits.by_labels(holes, [""] * 300, "c"), "has 0 different values"),
        (lambda holes: splits.by_labels(holes, list(holes.ids), "c"), "has 300 different values"),
        (lambda holes: splits.by_labels(holes, ["a"] + [""] * 299, "c"), "No held-out hole reached rock"),
        (lambda holes: splits.in_blocks(holes, 5, 1e5, 0), "smaller BLOCK_SIZE"),
    ],
)
def test_a_split_that_tests_nothing_is_refused(make, words):
    with pytest.raises(RockheadError, match=words):
        make(site(0))
