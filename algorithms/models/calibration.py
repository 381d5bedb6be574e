"""The shape of the errors, learnt from holes that the model did not see."""

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from .distribution import SCORES

TAILS = 5.0  # degrees of freedom of the Student-t that errors are first taken to follow
_OUTLYING_SHARE = 0.02  # at most: a shaft on a small site must not deepen the whole map
_PRIOR_HOLES = 60  # the number of holes that this first belief is worth


def error_loss(error: np.ndarray, reached: np.ndarray, tails: float = TAILS) -> np.ndarray:
    """The negative log likelihood of standardised errors. At a short hole the error is at least this."""
    loss = (tails + 1) / 2 * np.log1p(error**2 / tails)
    loss[~reached] = -np.log(stdtr(tails, -error[~reached]) + 1e-300)
    return loss


def error_quantiles(error: np.ndarray, reached: np.ndarray, outlier: np.ndarray) -> np.ndarray:
    """The standardised error at each of the distribution's scores.

    Kaplan and Meier's estimate, so that short holes count, of the errors together with some imagined ones
    from the Student-t, which is wider the fewer holes there are to say otherwise.
    """
    imagined = (np.arange(2000) + 0.5) / 2000
    caution = 1 + 2 / (reached.sum() + 1)
    rarity = min(_OUTLYING_SHARE * len(error) / max(outlier.sum(), 1), 1)
    values = np.concatenate([error, caution * stdtrit(TAILS, imagined)])
    weight = np.concatenate(
        [np.where(outlier, rarity, 1), np.full(len(imagined), _PRIOR_HOLES / len(imagined))]
    )
    ended = np.concatenate([reached, np.ones(len(imagined), bool)])
    order = np.argsort(values)
    values, weight, ended = values[order], weight[order], ended[order]
    beyond = np.cumprod(1 - ended * weight / np.cumsum(weight[::-1])[::-1])[ended]
    below = 1 - (beyond + np.append(1, beyond[:-1])) / 2
    # One wild hole must not set the far tails, and with them the SD everywhere.
    return np.clip(np.interp(ndtr(SCORES), below, values[ended]), -10 * caution, 10 * caution)
