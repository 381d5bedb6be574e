"""Map rockhead with a relevance vector machine."""

from typing import TYPE_CHECKING

from .shared.algorithm import tr
from .shared.fitting import FittingAlgorithm
from .shared.kernel_choice import add_kernel_parameter, read_kernel
from .shared.run import Run

if TYPE_CHECKING:
    from ..models.interface import Method


class Algorithm(FittingAlgorithm):
    def displayName(self) -> str:
        return tr("Map rockhead by RVM")

    def add_method_parameters(self) -> None:
        add_kernel_parameter(self)

    def method(self, run: Run) -> "Method":
        from ..models.rvm import RVM

        return RVM(read_kernel(run))
