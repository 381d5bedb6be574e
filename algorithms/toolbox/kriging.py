"""Map rockhead by kriging."""

from typing import TYPE_CHECKING

from .shared.algorithm import tr
from .shared.fitting import FittingAlgorithm
from .shared.run import Run

if TYPE_CHECKING:
    from ..models.interface import Method


class Algorithm(FittingAlgorithm):
    def displayName(self) -> str:
        return tr("Map rockhead by kriging")

    def method(self, run: Run) -> "Method":
        from ..models.kriging import Kriging

        return Kriging()
