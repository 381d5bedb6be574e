"""The base of the algorithms that fit a method to boreholes."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsProcessingOutputNumber,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFileDestination,
)

from ....ui import borehole_styles
from ...libraries import require
from .algorithm import RockheadAlgorithm, tr
from .borehole_inputs import BOREHOLE_LIBRARIES, add_borehole_parameters, read_boreholes
from .map_outputs import MAP_LIBRARIES, add_map_parameters, read_map_request, write_maps
from .run import Run
from .styling import present
from .versions import versions

if TYPE_CHECKING:
    from ...models.interface import Method
    from ...products.fitting import FittedSite
    from .tables import Table

FITTING_LIBRARIES = tuple(dict.fromkeys(BOREHOLE_LIBRARIES + MAP_LIBRARIES))


class FittingAlgorithm(RockheadAlgorithm):
    """A subclass defines `displayName` and `method`, and if it has settings, `add_method_parameters`."""

    group_id = "map"
    libraries = FITTING_LIBRARIES

    def add_method_parameters(self) -> None:
        """Their descriptions and values go into the model file and the report."""

    def method(self, run: Run) -> "Method":
        raise NotImplementedError

    def initAlgorithm(self, _configuration: Any = None) -> None:
        add_borehole_parameters(self)
        before = len(self.parameterDefinitions())
        self.add_method_parameters()
        self._setting_names = [parameter.name() for parameter in self.parameterDefinitions()[before:]]
        add_map_parameters(self)
        add_fit_outputs(self)

    def execute(self, run: Run) -> dict[str, Any]:
        from ...products.fitting import fit_site

        if run.given("OUTPUT_REPORT"):
            require("matplotlib")
        method, given = self.method(run), read_boreholes(run)
        site = given.site
        request = read_map_request(run, site.dem, site.crs, site.covariates)
        settings = {"Method": self.displayName()} | dict(_in_words(run, name) for name in self._setting_names)
        share = 0.5 if request else 0.9
        fitted = fit_site(
            site, method, given.seed, settings, versions(self.libraries), run.progress.part(0, share)
        )
        results: dict[str, Any] = announce(run, fitted)
        # The maps come first: they are what a user may cancel, and then nothing has been written.
        results |= write_maps(
            run, request, fitted.site, site.holes.surroundings, run.progress.part(share, 0.95)
        )
        return results | write_fit(run, fitted, given.table)


def add_fit_outputs(algorithm: RockheadAlgorithm) -> None:
    points = Qgis.ProcessingSourceType.VectorPoint
    algorithm.add(
        QgsProcessingParameterFeatureSink("OUTPUT_BOREHOLES", tr("Checked boreholes"), points, None, True),
        tr(
            "Every input row, with its status, the reason for it, and its residual: the logged depth "
            "minus the depth predicted without that hole."
        ),
    )
    algorithm.add(
        QgsProcessingParameterFileDestination(
            "OUTPUT_REPORT", tr("Report"), tr("HTML files (*.html)"), None, True
        ),
        tr("One HTML file that says how far to trust the map, and why."),
    )
    algorithm.add(
        QgsProcessingParameterFileDestination(
            "OUTPUT_MODEL",
            tr("Model, for sections and piles"),
            tr("Rockhead models (*.rockhead)"),
            None,
            True,
        ),
        tr("Give it a file name to keep it after QGIS closes. It holds the boreholes' positions and depths."),
    )
    for name, description in {
        "RMSE": tr("Root mean square error of depth"),
        "MAE": tr("Mean absolute error of depth"),
        "R2": tr("R² of depth"),
        "CRPS": tr("Continuous ranked probability score"),
        "COVERAGE_90": tr("Share of holes within their 90 % interval"),
    }.items():
        algorithm.addOutput(QgsProcessingOutputNumber(name, description))


def _in_words(run: Run, name: str) -> tuple[str, str]:
    parameter = run.algorithm.parameterDefinition(name)
    if not run.given(name) and parameter.defaultValue() is None:
        value = "automatic"
    elif isinstance(parameter, QgsProcessingParameterBoolean):
        value = "yes" if run.flag(name) else "no"
    elif isinstance(parameter, QgsProcessingParameterEnum):
        value = parameter.options()[run.choice(name)]
    else:
        value = run.text(name)
    return parameter.description(), value


def announce(run: Run, fitted: "FittedSite") -> dict[str, float | None]:
    """Log the fit's outliers and scores, and return the scores. One that is undefined is None."""
    from ...geodata.units import unit_symbol

    holes, progress = fitted.site.holes, run.progress
    if len(outliers := holes.ids[fitted.fit.outliers & ~holes.outcrop]):
        names = ", ".join(outliers[:10]) + (", …" if len(outliers) > 10 else "")
        progress.warn(f"Flagged as outliers, and kept: {len(outliers):,} ({names}).")
    scores, unit = fitted.scores(), unit_symbol(fitted.site.vertical_unit)
    progress.say(
        f"At {holes.scored.sum():,} held-out holes that reached rock, depth is out by "
        f"{scores['MAE']:.2f} {unit} on average (RMSE {scores['RMSE']:.2f} {unit}), and "
        f"{100 * scores['COVERAGE_90']:.0f} % lie within their 90 % interval."
    )
    return {name: score if math.isfinite(score) else None for name, score in scores.items()}


def write_fit(
    run: Run,
    fitted: "FittedSite",
    table: "Table",
    write_report: "Callable[[FittedSite, Path], None] | None" = None,
) -> dict[str, Any]:
    """Write the outputs of `add_fit_outputs`. `write_report` replaces the usual report."""
    from ...geodata.units import unit_symbol
    from ...products.model_file import save_model
    from .tables import write_table

    results = {}
    if path := run.output_file("OUTPUT_MODEL"):
        save_model(fitted.site, path)
        results["OUTPUT_MODEL"] = str(path)
    if path := run.output_file("OUTPUT_REPORT"):
        from ...products.report.fit_report import write_fit_report

        (write_report or partial(write_fit_report, progress=run.progress))(fitted, path)
        results["OUTPUT_REPORT"] = str(path)
    if destination := write_table(run, "OUTPUT_BOREHOLES", table, fitted.row_columns()):
        unit = unit_symbol(fitted.site.vertical_unit)
        style = partial(borehole_styles.checked, typical_error=fitted.scores()["MAE"], unit=unit)
        present(run, destination, tr("Checked boreholes"), style, order=10)
        results["OUTPUT_BOREHOLES"] = destination
    return results
