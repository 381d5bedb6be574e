"""The rasters of a model of strata: their parameters, the checked request, and their styles."""

from functools import partial
from typing import TYPE_CHECKING

from qgis.core import QgsRasterLayer

from ....ui import raster_styles, strata_styles
from ...errors import RockheadError
from .algorithm import RockheadAlgorithm, tr
from .map_outputs import MapKind, MapRequest, add_raster_output, optional_number
from .run import Run
from .styling import present

if TYPE_CHECKING:
    from ...geodata.boreholes import Boreholes
    from ...products.strata_maps import StrataMaps

STRATA_OUTPUTS = ("OUTPUT_TOPS", "OUTPUT_VOLUME")


def add_strata_outputs(algorithm: RockheadAlgorithm, usual: bool) -> None:
    """`usual` ticks them when the dialog opens."""
    for name, description, default in (
        ("VOLUME_TOP", tr("Highest level of the volume"), tr("Unset, just below the highest collar.")),
        ("VOLUME_BASE", tr("Lowest level of the volume"), tr("Unset, a little below the deepest rockhead.")),
        ("VOLUME_STEP", tr("Step between its levels"), tr("Unset, a round step that gives 25 to 60 levels.")),
    ):
        algorithm.add(optional_number(name, description), tr("In the DEM's unit. ") + default, advanced=True)
    tops = tr("A band for each stratum, top down: the level of its top. The first is the ground.")
    volume = tr("A band for each level, top down: the stratum there, numbered from 1, or nodata in the air.")
    add_raster_output(algorithm, "OUTPUT_TOPS", MapKind(tr("Tops of the strata"), tops, 2, None, usual))
    add_raster_output(algorithm, "OUTPUT_VOLUME", MapKind(tr("Strata by level"), volume, 1, None, usual))


def read_strata_maps(
    run: Run, request: MapRequest | None, strata: tuple[str, ...], holes: "Boreholes"
) -> "StrataMaps":
    import numpy as np

    from ...products.strata_maps import StrataMaps, volume_levels

    tops, volume = (request.paths.get(name) if request else None for name in STRATA_OUTPUTS)
    if (tops or volume) and not strata:
        raise RockheadError(
            "This model knows only rockhead: skip OUTPUT_TOPS and OUTPUT_VOLUME, or fit one with 'strata'."
        )
    if not (request and volume):
        return StrataMaps(tops, None, np.empty(0))
    top, base, step = (run.optional_number(f"VOLUME_{name}") for name in ("TOP", "BASE", "STEP"))
    return StrataMaps(tops, volume, volume_levels(holes, request.dem.unit, top, base, step))


def present_strata(run: Run, maps: "StrataMaps", strata: tuple[str, ...]) -> None:
    from ...products.strata_maps import stratum_colours

    if maps.tops:
        style = partial(raster_styles.ramp, colours=raster_styles.VIRIDIS, band=2)
        present(run, maps.tops, tr("Tops of the strata"), style, 2)
    if maps.volume:
        palette = partial(strata_styles.volume, names=strata, colours=stratum_colours(len(strata)))
        present(run, maps.volume, tr("Strata by level"), palette, 1)
        # A GeoTIFF of many bands cannot hold a palette, so it goes in the style file that QGIS reads with it.
        layer = QgsRasterLayer(str(maps.volume), "", "gdal", QgsRasterLayer.LayerOptions(False))
        palette(layer)
        layer.saveNamedStyle(str(maps.volume.with_suffix(".qml")))
