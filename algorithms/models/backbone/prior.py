"""What is believed of a site before its holes are kriged, on scales that the holes themselves set."""

from dataclasses import dataclass

import numpy as np

from .evidence import Observations
from .neighbours import Neighbours
from .parameters import Covariance, Parameters, Spread, Warp

# The mean and SD of each unknown; of its logarithm where it must be positive.
COVARIANCE = {
    "nugget": (-1.5, 1.5),
    "range": (2.0, 1.0),
    "ground": (-1.5, 0.9),
    "stretch": (0.0, 0.4),
    "shear": (0.0, 0.4),
}
OTHERS = {
    "shift": (-2.0, 2.0),
    "factor": (0.0, 1.0),
    "variance power": (1.0, 0.3),
    "scatter power": (0.6, 0.3),
    "scatter floor": (-1.8, 1.0),
}
_CEILING = 1.5  # the greatest spread, over the site's own SD
NAMES = (*COVARIANCE, *OTHERS)


@dataclass(frozen=True)
class Prior:
    """Maps a vector of independent standard normal unknowns to parameters."""

    spacing: float  # the usual distance to a hole's twelfth neighbour
    typical: float  # depth; at least a step, since the warp is too steep at the surface to set a scale
    step: float  # the usual difference in depth between neighbours
    relief: float  # and in ground level
    variety: float  # the SD of depth over the whole site, in steps
    caution: float  # the least spread, in steps, at `spacing` from the holes
    drift: np.ndarray  # the mean and SD of each coefficient

    @classmethod
    def of(cls, holes: Observations, ground_scale: float, covariate: list[bool]) -> "Prior":
        """`ground_scale` is the metres in a unit of the ground's term. `covariate` is for the later terms."""
        proved = holes.reached & holes.drilled
        rock = holes.subset(proved) if proved.sum() >= 5 else holes
        xy, neighbours = rock.points[:, :2], Neighbours(rock.points[:, :2])
        rows = np.arange(0, len(xy), len(xy) // 5000 + 1)
        near = neighbours.of(xy[rows], 0.0)[:, :8]
        typical = float(np.minimum(rock.depth, 2 * np.quantile(rock.depth, 0.9, method="lower")).mean())
        # Two imagined holes that differ by a third of the depth keep a small site cautious.
        imagined = typical / 3 + 0.5
        step = _usual_difference(rock.depth, rows, near, imagined) / 2**0.5
        relief = max(_usual_difference(rock.points[:, 2], rows, near, 0.0), step / 2)
        ground = ground_scale / step
        drift = [
            (0.0, 1.0),
            (0.3 * ground, 0.5 * ground),
            *((0.0, 0.5 if flag else 0.1) for flag in covariate),
        ]
        spacing = max(float(np.median(neighbours.reach(xy[rows], 13))), 5.0)
        variety = float(np.hypot(rock.depth.std() / step, 1))
        caution = max(1.5 / len(xy) ** 0.5, 4 * imagined / step / len(xy))
        return cls(spacing, max(typical, step), step, relief, variety, caution, np.array(drift))

    @property
    def size(self) -> int:
        return len(NAMES) + len(self.drift)

    def parameters(self, unknowns: np.ndarray) -> Parameters:
        beliefs = {**COVARIANCE, **OTHERS}
        value = {
            name: float(beliefs[name][0] + beliefs[name][1] * unknowns[i]) for i, name in enumerate(NAMES)
        }
        size = {name: float(np.exp(logarithm)) for name, logarithm in value.items()}
        stretch, shear = value["stretch"] / 2, value["shear"] / 2
        even = np.sqrt(1 + stretch**2 + shear**2)
        axes = np.array([[even + stretch, shear, 0], [shear, even - stretch, 0], [0, 0, 0]]) / self.spacing
        axes[2, 2] = size["ground"] / self.relief
        variance_power = max(value["variance power"], 0.4)
        return Parameters(
            Warp(self.typical, self.step, (size["shift"] + 0.01) * (self.typical + self.step)),
            Covariance(axes / size["range"], size["nugget"] / size["range"]),
            Spread(
                size["factor"] * 0.8 * size["range"] ** (variance_power / 2),
                variance_power,
                max(value["scatter power"], 0.0),
                size["scatter floor"],
                self.caution * (size["range"] + 4) ** 0.5,
                _CEILING * self.variety,
            ),
            self.drift[:, 0] + self.drift[:, 1] * unknowns[len(NAMES) :],
        )


def _usual_difference(values: np.ndarray, rows: np.ndarray, near: np.ndarray, imagined: float) -> float:
    """The root mean square between neighbours, with the wildest differences cut back."""
    difference = np.abs(values[near] - values[rows, None])[near >= 0]
    if not difference.size:
        difference = np.abs(values - np.median(values))
    mean_square = np.mean(np.minimum(difference, 3 * np.quantile(difference, 0.7) + imagined) ** 2)
    return float(np.sqrt((len(values) * mean_square + 2 * imagined**2) / (len(values) + 2)))
