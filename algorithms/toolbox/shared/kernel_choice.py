"""The `KERNEL` parameter of the relevance vector machines."""

from qgis.core import QgsProcessingParameterEnum

from .algorithm import RockheadAlgorithm, tr
from .run import Run

_KERNELS = (None, "Gauss", "Cauchy", "spline")


def add_kernel_parameter(algorithm: RockheadAlgorithm) -> None:
    options = [tr("Best of the three"), tr("Gauss"), tr("Cauchy"), tr("Spline")]
    algorithm.add(
        QgsProcessingParameterEnum("KERNEL", tr("Kernel"), options, defaultValue=0),
        tr("By default all three are fitted, and the one with the highest marginal likelihood is kept."),
        advanced=True,
    )


def read_kernel(run: Run) -> str | None:
    return _KERNELS[run.choice("KERNEL")]
