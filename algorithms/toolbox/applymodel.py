"""Rasters from a saved model."""

from typing import Any

from ..errors import RockheadError
from .shared.algorithm import RockheadAlgorithm, tr
from .shared.map_outputs import MAP_LIBRARIES, add_map_parameters, read_map_request, write_maps
from .shared.model_inputs import add_model_parameters, read_model
from .shared.run import Run
from .shared.strata_outputs import STRATA_OUTPUTS, add_strata_outputs, present_strata, read_strata_maps


class Algorithm(RockheadAlgorithm):
    group_id = "use"
    libraries = MAP_LIBRARIES

    def displayName(self) -> str:
        return tr("Map a saved model")

    def initAlgorithm(self, _configuration: Any = None) -> None:
        add_model_parameters(self, dem_optional=False)
        add_map_parameters(self)
        add_strata_outputs(self, usual=False)

    def execute(self, run: Run) -> dict[str, Any]:
        model = read_model(run)
        request = read_map_request(run, model.dem, model.site.crs, model.covariates, STRATA_OUTPUTS)
        if request is None:
            raise RockheadError("No map was asked for: choose at least one output, such as OUTPUT_LEVEL.")
        strata = model.site.model.strata()
        maps = read_strata_maps(run, request, strata, model.site.holes)
        results = write_maps(run, request, model.site, model.surroundings, run.progress, maps.products)
        present_strata(run, maps, strata)
        return results
