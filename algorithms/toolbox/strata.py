"""Model strata in three dimensions, from interval logs."""

from functools import partial
from typing import Any, cast

from qgis.core import QgsProcessingParameterField, QgsProcessingParameterString

from ..libraries import require
from .shared.algorithm import RockheadAlgorithm, tr
from .shared.borehole_inputs import add_collar_column, add_coordinates, add_levels, add_seed
from .shared.fitting import FITTING_LIBRARIES, add_fit_outputs, announce, write_fit
from .shared.inclined_holes import add_path_parameters
from .shared.kernel_choice import add_kernel_parameter, read_kernel
from .shared.log_inputs import add_log_parameters
from .shared.map_outputs import add_map_parameters, read_map_request, write_maps
from .shared.raster_inputs import add_dem_parameter
from .shared.run import Run
from .shared.strata_outputs import STRATA_OUTPUTS, add_strata_outputs, present_strata, read_strata_maps
from .shared.versions import versions


class Algorithm(RockheadAlgorithm):
    group_id = "map"
    libraries = FITTING_LIBRARIES

    def displayName(self) -> str:
        return tr("Model strata by 3D RVM")

    def initAlgorithm(self, _configuration: Any = None) -> None:
        add_log_parameters(self)
        self.add(
            QgsProcessingParameterField("STRATUM_FIELD", tr("Stratum"), "stratum", "INTERVALS"),
            tr("The column that names each interval's stratum, such as a geology code."),
        )
        self.add(
            QgsProcessingParameterString("STRATA", tr("Strata, from the top down to rock")),
            tr(
                "Names separated by commas, such as fill,clay,rock; the last is rock. Case does not matter. "
                "Put a name that has a comma in double quotes. Intervals with other names are gaps."
            ),
        )
        add_collar_column(self)
        add_dem_parameter(
            self, help_text=tr("Bare-earth ground levels. With collar levels, only the rasters need it.")
        )
        add_kernel_parameter(self)
        add_path_parameters(self)
        add_levels(self)
        add_coordinates(self)
        add_seed(self)
        add_strata_outputs(self, usual=True)
        add_map_parameters(self)
        add_fit_outputs(self)

    def execute(self, run: Run) -> dict[str, Any]:
        from ..models.strata_fit import Strata, StrataFit
        from ..products.fitting import fit_site
        from .shared.strata_reading import read_strata

        if run.given("OUTPUT_REPORT"):
            require("matplotlib")
        logs = read_strata(run)
        site, seed, progress = logs.boreholes.site, logs.boreholes.seed, run.progress
        request = read_map_request(run, site.dem, site.crs, also=STRATA_OUTPUTS)
        maps = read_strata_maps(run, request, logs.names, site.holes)
        method = Strata(logs.names, logs.columns, read_kernel(run))
        settings = {"Method": self.displayName(), "Kernel": method.kernel or "Best of the three"}
        fitted = fit_site(site, method, seed, settings, versions(self.libraries), progress.part(0, 0.5))
        results: dict[str, Any] = announce(run, fitted)
        report = None
        if run.given("OUTPUT_REPORT"):
            from ..products.report.strata_report import write_strata_report
            from ..products.strata_trials import try_strata

            # Before anything is written, since it is long enough to be cancelled.
            fit = cast(StrataFit, fitted.fit)
            trials = try_strata(site.holes, logs.columns, fit, seed, progress.part(0.5, 0.7))
            report = partial(write_strata_report, trials)
        surroundings = site.holes.surroundings
        results |= write_maps(
            run, request, fitted.site, surroundings, progress.part(0.7, 0.95), maps.products
        )
        present_strata(run, maps, logs.names)
        return results | write_fit(run, fitted, logs.boreholes.table, report)
