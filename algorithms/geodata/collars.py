"""Checking the boreholes' collars against the DEM. The thresholds are explained in docs/boreholes.md."""

from dataclasses import dataclass

import numpy as np

from ..errors import RockheadError
from .units import FOOT, unit_symbol

FAR = 5.0  # metres: a collar nearer than this to the DEM is never flagged
GROSS = 50.0  # metres: nor one nearer than this set aside
FEWEST_TO_JUDGE = 3


@dataclass(frozen=True)
class Levels:
    """How the boreholes' levels and depths are given. `offset` and `tolerance` are in their unit."""

    unit: float = 1.0  # metres in it
    offset: float = 0.0
    tolerance: float | None = None  # the typical difference from the DEM that the user accepts

    def metres(self, levels: np.ndarray) -> np.ndarray:
        return (levels + self.offset) * self.unit

    def words(self, metres: float) -> str:
        return f"{metres / self.unit:,.1f} {unit_symbol(self.unit)}"

    def above_or_below(self, metres: float) -> str:
        return f"{self.words(abs(metres))} {'above' if metres > 0 else 'below'}"


def datum_limit(cell: float) -> float:
    """How far, in metres, a DEM with cells of this size may honestly be from a whole site's collars."""
    return FAR + 0.02 * cell


def check_collars_fit(collar: np.ndarray, dem: np.ndarray, cell: float, levels: Levels, column: str) -> None:
    """Refuse collars that are plainly in another unit or on another datum. All are finite, in metres."""
    if len(collar) < FEWEST_TO_JUDGE:
        return
    median, typical = float(np.median(collar - dem)), _typical(collar - dem)
    if levels.tolerance is not None and typical <= levels.tolerance * levels.unit:
        return
    limit = datum_limit(cell)
    # What would be left of the differences, if the cause were a datum or either mix-up of units.
    after_shift = _typical(collar - dem - median)
    after_scaling, factor = min((_typical(collar * factor - dem), factor) for factor in (FOOT, 1 / FOOT))
    start = f"The collars in '{column}' are a median of {levels.above_or_below(median)} the DEM"
    offset = f"{levels.offset - median / levels.unit:.1f}"
    scaling_helps = after_scaling < typical / 3 and after_scaling < 1.5 * after_shift + 0.5
    if scaling_helps and (typical > limit or (typical > 1 and after_scaling < after_shift / 2)):
        units = "feet against metres" if factor == FOOT else "metres against feet"
        raise RockheadError(
            f"{start}, as for {units}: under Advanced, set the vertical units (BOREHOLE_UNITS and "
            f"DEM_UNITS), or if they are on a site datum, COLLAR_OFFSET (about {offset})."
        )
    if abs(median) > limit + 3 * after_shift or typical > 4 * limit:
        raise RockheadError(
            f"{start}, as on a site datum or in other units: check the column, then under Advanced set "
            f"COLLAR_OFFSET (about {offset}) or the vertical units, or COLLAR_TOLERANCE if the ground "
            "really has been dug or filled so much."
        )


def difference_limits(differences: np.ndarray) -> tuple[float, float]:
    """How far from the DEM a collar is flagged, and how far it is not believed, on this site."""
    typical = _typical(differences) if len(differences) >= FEWEST_TO_JUDGE else 0.0
    return max(FAR, 7.5 * typical), max(GROSS, 20 * typical)  # 7.5 is five standard deviations


def _typical(differences: np.ndarray) -> float:
    return float(np.median(np.abs(differences)))
