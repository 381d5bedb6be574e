"""The kinds of model that a file may hold. A name is part of the file format, and never changes."""

from .exposed import ExposedModel
from .interface import Model
from .kriging import KrigingModel
from .nxgboost import NXGBoostModel, PlainBoostingModel
from .rvm import RVMModel
from .strata import StrataModel

MODELS: dict[str, type[Model]] = {
    "kriging": KrigingModel,
    "nxgboost": NXGBoostModel,
    "plain boosting": PlainBoostingModel,
    "rvm": RVMModel,
    "strata": StrataModel,
    "exposed": ExposedModel,
}
