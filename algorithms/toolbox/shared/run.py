"""One run of an algorithm: its parameters, read as plain values, and its progress."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    NULL,
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
)

from ...errors import RockheadError
from ...progress import Progress


@dataclass(frozen=True)
class Run:
    algorithm: QgsProcessingAlgorithm
    parameters: dict[str, Any]
    context: QgsProcessingContext
    feedback: QgsProcessingFeedback

    @property
    def progress(self) -> Progress:
        """Threads follow the run's own setting, then QGIS's, then the machine."""
        limits = (self.context.maximumThreads(), QgsApplication.maxThreads(), os.cpu_count() or 1)
        return Progress(
            report=lambda fraction: self.feedback.setProgress(100 * fraction),
            cancelled=self.feedback.isCanceled,
            say=self.feedback.pushInfo,
            warn=self.feedback.pushWarning,
            threads=next(limit for limit in limits if limit > 0),
        )

    def given(self, name: str) -> bool:
        value = self.parameters.get(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition):  # the batch dialog wraps even a blank one
            return value.sink.isActive() and value.sink.staticValue() != ""
        return value not in (None, NULL, "", [])

    def text(self, name: str) -> str:
        return self.algorithm.parameterAsString(self.parameters, name, self.context)

    def number(self, name: str) -> float:
        value = self.algorithm.parameterAsDouble(self.parameters, name, self.context)
        if not math.isfinite(value):
            raise RockheadError(f"{name} is {value}: give it a number.")
        return value

    def optional_number(self, name: str) -> float | None:
        return self.number(name) if self.given(name) else None

    def integer(self, name: str) -> int:
        return self.algorithm.parameterAsInt(self.parameters, name, self.context)

    def flag(self, name: str) -> bool:
        return self.algorithm.parameterAsBoolean(self.parameters, name, self.context)

    def choice(self, name: str) -> int:
        return self.algorithm.parameterAsEnum(self.parameters, name, self.context)

    def source(self, name: str) -> QgsProcessingFeatureSource:
        source = self.algorithm.parameterAsSource(self.parameters, name, self.context)
        if source is None:
            raise RockheadError(self.algorithm.invalidSourceError(self.parameters, name))
        return source

    def output_file(self, name: str) -> Path | None:
        """Where to write a file or folder output, or None if it was not asked for."""
        if not self.given(name):
            return None
        return Path(self.algorithm.parameterAsFileOutput(self.parameters, name, self.context))
