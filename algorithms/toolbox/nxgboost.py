"""Map rockhead with N-XGBoost."""

from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterNumber,
)

from ..errors import RockheadError
from .shared.algorithm import tr
from .shared.fitting import FittingAlgorithm
from .shared.run import Run

if TYPE_CHECKING:
    from ..models.interface import Method


class Algorithm(FittingAlgorithm):
    libraries = (*FittingAlgorithm.libraries, "sklearn", "xgboost", "ngboost")

    def displayName(self) -> str:
        return tr("Map rockhead by N-XGBoost")

    def add_method_parameters(self) -> None:
        whole, real = Qgis.ProcessingNumberParameterType.Integer, Qgis.ProcessingNumberParameterType.Double
        number = QgsProcessingParameterNumber
        unless_tuned = tr("Leave it empty for the default. Tuning overrides it.")
        for parameter, help_text in (
            (
                QgsProcessingParameterBoolean("BACKBONE", tr("Boost from the kriging backbone"), True),
                tr(
                    "Without it the trees work alone, as published: the map is less accurate, shows "
                    "rectangles and does not keep to the logs, and its intervals are not calibrated."
                ),
            ),
            (
                QgsProcessingParameterEnum(
                    "TARGET", tr("Target, without the backbone"), [tr("Depth"), tr("Level")], defaultValue=0
                ),
                tr("The paper predicts level. The backbone learns how far rock follows the ground."),
            ),
            (
                QgsProcessingParameterBoolean("SMOGN", tr("Oversample rare deep rockhead (SMOGN)"), False),
                tr("Adds synthetic deep holes to the training folds. Scores and intervals use real holes."),
            ),
            (
                QgsProcessingParameterBoolean("TUNE", tr("Tune the trees by Bayesian optimisation"), False),
                tr(
                    "Chooses the next four settings under ten-fold cross-validation. It takes a minute or so."
                ),
            ),
            (number("MAX_DEPTH", tr("Tree depth"), whole, None, True, 1, 8), unless_tuned),
            (number("LEARNING_RATE", tr("Learning rate"), real, None, True, 0.001, 1), unless_tuned),
            (number("GAMMA", tr("Least gain of a split (gamma)"), real, None, True, 0), unless_tuned),
            (number("LAMBDA", tr("Shrinkage of leaves (lambda)"), real, None, True, 0), unless_tuned),
        ):
            self.add(parameter, help_text, advanced=True)

    def method(self, run: Run) -> "Method":
        from ..models.correction import BoostingSettings
        from ..models.nxgboost import NXGBoost

        backbone, of_level = run.flag("BACKBONE"), run.choice("TARGET") == 1
        if backbone and of_level:
            raise RockheadError("Level can be the target only without the backbone: turn BACKBONE off too.")
        typed = {
            "max_depth": run.integer("MAX_DEPTH") if run.given("MAX_DEPTH") else None,
            "learning_rate": run.optional_number("LEARNING_RATE"),
            "gamma": run.optional_number("GAMMA"),
            "reg_lambda": run.optional_number("LAMBDA"),
        }
        trees = BoostingSettings(**{name: value for name, value in typed.items() if value is not None})  # type: ignore[arg-type]
        return NXGBoost(backbone, of_level, run.flag("SMOGN"), run.flag("TUNE"), trees)
