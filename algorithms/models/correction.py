"""What boosting is given, and what it leaves for prediction."""

from dataclasses import dataclass

import numpy as np

from .calibration import TAILS
from .trees import Trees


@dataclass(frozen=True)
class BoostingSettings:
    max_depth: int = 3
    learning_rate: float = 0.06
    gamma: float = 0.0
    reg_lambda: float = 30.0
    rounds: int = 100  # at most
    ramp: float = 0.7  # the length of a split's ramp, in SDs of its feature
    tails: float = TAILS
    smogn: bool = False


@dataclass(frozen=True)
class Correction:
    centre: Trees
    log_scale: Trees
    widths: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Two rows: the centre and the scale of the standardised target."""
        return np.array([self.centre(features, self.widths), np.exp(self.log_scale(features, self.widths))])
