"""Kriging what another method's trend leaves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...progress import Progress
from ..calibration import error_loss
from .fit import BackboneFit, Part, held_out

_SHARES = np.linspace(0.1, 1, 19)


def over_trend(
    fitted: BackboneFit, trends: Sequence[np.ndarray], belief: tuple[float, float], progress: Progress
) -> tuple[BackboneFit, float]:
    """The fit with a share of the trend added to its drift, and the share: what held-out holes bear out.

    There is a trend for each of the fit's parts, learnt from that part's holes alone. It is given at every
    hole, on the warped scale. `belief` is the mean and SD of the share before any hole is held out.
    """
    seen, without = fitted.seen, fitted.held_out

    def with_share(share: float, part_progress: Progress) -> BackboneFit:
        parts = [_less(part, share * trend) for part, trend in zip(fitted.parts, trends, strict=True)]
        kriged = held_out(parts, seen, fitted.folds, part_progress)
        own = np.array(trends)[fitted.folds, np.arange(len(fitted.folds))]
        backbone = replace(fitted.backbone, evidence=parts[-1].settled.evidence)
        return replace(
            fitted,
            backbone=backbone,
            parts=parts,
            held_out=kriged._replace(centre=kriged.centre + share * own),
        )

    # Kriging is linear, so the centre at any share lies between those at 0 and 1.
    change = with_share(1.0, progress.part(0, 0.5)).held_out.centre - without.centre
    error = fitted.backbone.parameters.warp(seen.depth) - without.centre
    loss = np.array(
        [error_loss((error - share * change) / without.spread, seen.reached).sum() for share in _SHARES]
    )
    share = float(_SHARES[np.argmin(loss + ((_SHARES - belief[0]) / belief[1]) ** 2 / 2)])
    return with_share(share, progress.part(0.5, 1)), share


def _less(part: Part, trend: np.ndarray) -> Part:
    settled = part.settled
    evidence = replace(settled.evidence, residual=settled.evidence.residual - trend[settled.rows])
    return replace(part, settled=replace(settled, evidence=evidence))
