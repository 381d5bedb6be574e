"""Reading the parameters of `borehole_inputs` into a checked site. Import it inside `execute`."""

import re
from dataclasses import dataclass, replace

import numpy as np
import shapely
from qgis.core import Qgis

from ...errors import RockheadError
from ...geodata.cells import Column, numbers
from ...geodata.collars import Levels
from ...geodata.crs import crs_name
from ...geodata.outcrops import ground_from_nearest, outcrops_near
from ...geodata.positions import Positions
from ...geodata.rasters import Raster
from ...geodata.screening import FEWEST_HOLES, BoreholeColumns, screen
from ...geodata.surroundings import open_surroundings
from ...geodata.terrain import terrain_scale
from ...geodata.units import unit_symbol
from ...products.site import Site
from .inclined_holes import moves_so_far
from .raster_inputs import read_covariates, read_dem, read_unit
from .run import Run
from .tables import Table, read_table

NOTABLE_OFFSET = 2.0  # metres between collars and DEM, at the median, that deserve a warning
_COLUMNS = {
    "DEPTH_FIELD": "Depth column",
    "LEVEL_FIELD": "Rock level column",
    "REACHED_FIELD": "Reached rock column",
    "GROUND_FIELD": "Collar column",
    "ID_FIELD": "Id column",
}


@dataclass(frozen=True)
class BoreholeInput:
    site: Site
    table: Table  # its rows are those of `site.outcomes`
    seed: int


def read(run: Run) -> BoreholeInput:
    if bool(run.text("DEPTH_FIELD")) == bool(run.text("LEVEL_FIELD")):
        raise RockheadError(
            "Choose exactly one of the two columns: the depth to rock (DEPTH_FIELD) or the rock level "
            "(LEVEL_FIELD)."
        )
    table = read_table(run, "INPUT").named_by(run.text("ID_FIELD"))
    rock = table.column(run.text("DEPTH_FIELD") or run.text("LEVEL_FIELD"))
    return read_site(run, table, rock, _column(run, table, "REACHED_FIELD"), moves_so_far(table))


def read_site(
    run: Run,
    table: Table,
    rock: Column,
    reached: Column | None,
    moves: np.ndarray | None = None,
    fewest: int = FEWEST_HOLES,
) -> BoreholeInput:
    """The site of `INPUT`'s table, however its `rock` was found. The arguments are `BoreholeColumns`'."""
    dem, covariates = read_dem(run), tuple(read_covariates(run))
    if dem is None and not run.text("GROUND_FIELD"):
        raise RockheadError(
            "Nothing gives the ground level: choose a DEM, or the collar level column (GROUND_FIELD)."
        )
    levels, table = _levels(run, dem), _placed(run, table)
    columns = BoreholeColumns(
        _positions(run, table),
        rock,
        rock_is_level=bool(run.text("LEVEL_FIELD")),
        reached=reached,
        collar=_column(run, table, "GROUND_FIELD"),
        several_points=table.has_several_points(),
        moves=moves,
        fewest=fewest,
    )
    screened = screen(columns, dem, levels, run.progress)
    scale = terrain_scale(dem) if dem else None
    _check_covariates(run, covariates, screened.holes.xy, screened.crs)
    site = Site(
        replace(
            screened.holes, surroundings=open_surroundings(screened.crs, dem, scale, covariates, run.progress)
        ),
        screened.crs,
        screened.outcomes,
        screened.collar_minus_dem,
        dem,
        scale,
        covariates,
        dem.unit if dem else levels.unit,
        _in_words(run, table, levels, dem, covariates) | {"CRS of the model": crs_name(screened.crs)},
    )
    if run.given("OUTCROPS"):
        site = _with_outcrops(run, site, levels)
    _sum_up(run, site)
    return BoreholeInput(site, table, run.integer("SEED"))


def _levels(run: Run, dem: Raster | None) -> Levels:
    if dem and dem.labelled_feet and not run.given("BOREHOLE_UNITS"):
        raise RockheadError(
            f"The CRS or band of the DEM '{dem.name}' is in feet, so the boreholes may be in feet or metres: "
            "under Advanced, set their vertical unit (BOREHOLE_UNITS) as well as the DEM's (DEM_UNITS)."
        )
    unit = read_unit(run, "BOREHOLE_UNITS")
    return Levels(unit, run.number("COLLAR_OFFSET"), run.optional_number("COLLAR_TOLERANCE"))


def _placed(run: Run, table: Table) -> Table:
    x_field, y_field = run.text("X_FIELD"), run.text("Y_FIELD")
    if not (x_field or y_field or run.given("CRS") or table.wkb_type == Qgis.WkbType.NoGeometry):
        return table
    crs = run.algorithm.parameterAsCrs(run.parameters, "CRS", run.context)
    crs = crs if crs.isValid() or table.wkb_type == Qgis.WkbType.NoGeometry else table.layer_crs
    if not (x_field and y_field and crs.isValid()):
        raise RockheadError(
            f"To take the positions in '{table.name}' from its columns, set all three of X_FIELD, Y_FIELD "
            "and CRS under Advanced; or choose a point layer, and set none of them."
        )
    return table.placed_by(table.column(x_field), table.column(y_field), crs)


def _column(run: Run, table: Table, name: str) -> Column | None:
    return table.column(run.text(name)) if run.text(name) else None


def _positions(run: Run, table: Table) -> Positions:
    origin = f"'{run.text('X_FIELD')}' and '{run.text('Y_FIELD')}'" if run.text("X_FIELD") else "x and y"
    return Positions(table.points(), table.crs, table.name, table.ids, origin)


def _check_covariates(run: Run, covariates: tuple[Raster, ...], xy: np.ndarray, crs: str) -> None:
    for covariate in covariates:
        run.progress.check()
        missing = int(np.isnan(covariate.sample(xy, crs)).sum())
        if missing == len(xy):
            raise RockheadError(
                f"The covariate '{covariate.name}' has no value at any hole: check its CRS, or remove it."
            )
        if missing:
            run.progress.warn(f"The covariate '{covariate.name}' has no value at {missing:,} holes.")


def _with_outcrops(run: Run, site: Site, levels: Levels) -> Site:
    table = read_table(run, "OUTCROPS")
    geometries = table.geometries(site.crs)
    outcrops = outcrops_near(geometries, site.holes)
    if outcrops is None:
        run.progress.warn(f"No outcrop in '{table.name}' is near the holes, so none is used: check its CRS.")
        return site
    run.progress.check()

    def ground_at(xy: np.ndarray) -> np.ndarray:
        if site.dem:
            return site.dem.sample(xy, site.crs)
        known_xy, known = site.holes.xy, site.holes.ground
        if table.fields.lookupField(run.text("GROUND_FIELD")) >= 0:
            own = levels.metres(numbers(table.column(run.text("GROUND_FIELD")), levels.unit))
            vertices, row = shapely.get_coordinates(geometries, return_index=True)
            given = np.isfinite(own[row])
            known_xy, known = np.vstack([known_xy, vertices[given]]), np.append(known, own[row][given])
        return ground_from_nearest(known_xy, known, xy)

    site = site.with_outcrops(outcrops, ground_at)
    words = f"{_public(table.name)}, thinned to {site.holes.outcrop.sum():,} points for the fit"
    run.progress.say(f"Outcrops: {words}.")
    return replace(site, inputs=site.inputs | {"Outcrops": words})


def _in_words(
    run: Run, table: Table, levels: Levels, dem: Raster | None, covariates: tuple[Raster, ...]
) -> dict[str, str]:
    words = {"Boreholes": f"{_public(table.name)}, {len(table):,} rows in {crs_name(table.crs)}"}
    words |= {label: run.text(name) for name, label in _COLUMNS.items() if run.text(name)}
    words["Vertical unit of the boreholes"] = unit_symbol(levels.unit)
    if levels.offset:
        words["Offset added to their levels"] = f"{levels.offset:g} {unit_symbol(levels.unit)}"
    if levels.tolerance is not None:
        words["Accepted gap between collars and DEM"] = f"{levels.tolerance:g} {unit_symbol(levels.unit)}"
    words["DEM"] = "none"
    if dem:
        cell = f"{dem.cell_metres().max():.3g} m cells"
        words["DEM"] = f"{_public(dem.name)}, {cell}, levels in {unit_symbol(dem.unit)}, {crs_name(dem.crs)}"
    if covariates:
        words["Covariates"] = ", ".join(_public(covariate.name) for covariate in covariates)
    return words


def _public(name: str) -> str:
    """QGIS may name a layer after its source, whose folders and passwords must not reach a client."""
    return "a layer" if re.search("[=@]", name) else re.split(r"[/\\]", name)[-1] or "a layer"


def _sum_up(run: Run, site: Site) -> None:
    headline, *doubts = site.outcomes.summary()
    run.progress.say(headline)
    for line in doubts:
        run.progress.warn(line)
    if not len(site.collar_minus_dem):
        return
    median = float(np.median(site.collar_minus_dem))
    run.progress.say(
        f"The median of collar minus DEM is {median / site.vertical_unit:+.2f} "
        f"{unit_symbol(site.vertical_unit)}, at {len(site.collar_minus_dem):,} holes."
    )
    if abs(median) > NOTABLE_OFFSET:
        run.progress.warn(
            "If that is a difference of datum, set COLLAR_OFFSET: it shifts every mapped depth."
        )
