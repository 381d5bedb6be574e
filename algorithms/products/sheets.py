"""Mapping a model sheet by sheet, so that a run can be stopped, resumed or shared between machines.

Each file carries a fingerprint of all that it was made from. There is no other record to go stale.
"""

import hashlib
import math
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import RockheadError
from ..geodata.checksums import Checksums
from ..geodata.crs import crs_name, crs_unit
from ..geodata.geotiff import check_outputs, remove_sidecars
from ..geodata.grid import Grid
from ..geodata.map_area import MapArea, OffTheDem, map_area
from ..geodata.terrain import REACH
from ..geodata.vrt import SheetFile, read_sheet_file, write_vrt
from ..progress import Progress
from .maps import RockheadMaps, open_mapper
from .model_on_site import ModelOnSite
from .sheet_index import Outcome, Sheet, write_outcomes

KINDS = ("level", "depth", "sd")
FINGERPRINT = "ROCKHEAD_FINGERPRINT"
MOST_CELLS_IN_ALL = 100_000_000_000


@dataclass(frozen=True)
class SheetSettings:
    folder: Path
    grid: Grid  # of the whole DEM
    max_distance: float | None
    identity: str  # differs for another model, or another version of the program

    @property
    def table(self) -> Path:
        return self.folder / "sheets.csv"

    def mosaic(self, kind: str) -> Path:
        return self.folder / f"mosaic_{kind}.vrt"

    def paths(self, sheet: Sheet) -> dict[str, Path]:
        return {kind: self.folder / f"{sheet.stem}_{kind}.tif" for kind in KINDS}


class SheetSeries:
    """One run over a sheet index."""

    def __init__(self, model: ModelOnSite, settings: SheetSettings, progress: Progress) -> None:
        if model.dem is None:
            raise RockheadError("Maps need a DEM: choose one, or its tiles.")
        self._settings, self._progress = settings, progress
        self._mapper = open_mapper(model.site, model.dem, model.surroundings, MapArea(settings.grid))
        self._rasters = (model.dem, *model.covariates)
        self._checksums = [Checksums(raster, progress) for raster in self._rasters]
        self._finished: dict[str, list[SheetFile]] = {kind: [] for kind in KINDS}

    def check(self, sheets: Sequence[Sheet]) -> None:
        """Refuse at once what is wrong with the run as a whole."""
        grids = []
        for sheet in sheets:
            with suppress(OffTheDem):
                grids.append(self._area(sheet).grid)
        if not grids:
            raise RockheadError("No sheet is on the DEM: check the CRS of the sheet index and of the DEM.")
        if (cells := sum(grid.size for grid in grids)) > MOST_CELLS_IN_ALL:
            raise RockheadError(
                f"The sheets would have {cells:,} cells, and the limit is {MOST_CELLS_IN_ALL:,}: "
                "choose a larger cell size or fewer sheets."
            )
        outputs = [path for sheet in sheets for path in self._settings.paths(sheet).values()]
        check_outputs(outputs, [file for raster in self._rasters for file in raster.files])

    def map(self, sheets: Sequence[Sheet]) -> list[Outcome]:
        outcomes = []
        for sheet, progress in self._progress.each(sheets):
            try:
                outcomes.append(Outcome(sheet, self._bring_up_to_date(sheet, progress)))
                progress.say(f"Sheet {sheet.stem}: {outcomes[-1].status}.")
            except (RockheadError, OSError) as error:
                outcomes.append(Outcome(sheet, "failed", str(error)))
                progress.warn(f"Sheet {sheet.stem} failed. {error}")
                self._set_aside(sheet)
        return outcomes

    def assemble(self, outcomes: Sequence[Outcome]) -> None:
        """Write the table, and mosaics of the sheets that `map` made or kept."""
        write_outcomes(self._settings.table, outcomes)
        if not self._finished["level"]:
            raise RockheadError(f"No sheet could be mapped: see {self._settings.table}. {outcomes[0].reason}")
        for kind, files in self._finished.items():
            write_vrt(self._settings.mosaic(kind), files)

    def _area(self, sheet: Sheet) -> MapArea:
        if sheet.outline.is_empty:
            raise OffTheDem("The sheet has no outline: draw its polygon.")
        try:
            return map_area(self._settings.grid, None, sheet.outline, self._settings.max_distance)
        except OffTheDem:
            raise OffTheDem("The sheet is off the DEM: add the tiles that cover it.") from None

    def _bring_up_to_date(self, sheet: Sheet, progress: Progress) -> str:
        area, paths = self._area(sheet), self._settings.paths(sheet)
        fingerprint, status = self._fingerprint(area), "kept"
        files = [read_sheet_file(path, area.grid) for path in paths.values()]
        if not all(file and file.tags.get(FINGERPRINT) == fingerprint for file in files):
            self._make(sheet, area, fingerprint, progress)
            files, status = [read_sheet_file(path, area.grid) for path in paths.values()], "made"
        for kind, file in zip(KINDS, files, strict=True):
            self._finished[kind] += [file] if file else []
        return status

    def _fingerprint(self, area: MapArea) -> str:
        grid, scale = area.grid, self._mapper.site.terrain_scale or 0
        # Terrain looks beyond the sheet; twice as far is ample in any projection.
        seen = grid.padded(math.ceil(2 * REACH * scale / (min(grid.cell) * crs_unit(grid.crs))))
        ground, *covariates = self._checksums
        facts = (
            (self._settings.identity, crs_name(grid.crs), grid.bounds, grid.shape, area.max_distance),
            area.mask and area.mask.wkb,
            ground.under(seen),
            [covariate.under(grid) for covariate in covariates],
        )
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def _make(self, sheet: Sheet, area: MapArea, fingerprint: str, progress: Progress) -> None:
        """Drafts go in a folder named for the sheet, so that the next run can clear what a kill left."""
        paths, drafts = self._settings.paths(sheet), self._settings.folder / f".{sheet.stem}.part"
        mapper = replace(self._mapper, area=area)
        maps = RockheadMaps({kind: drafts / path.name for kind, path in paths.items()})
        try:
            mapper.write(maps.products(mapper), progress, {FINGERPRINT: fingerprint})
            self._drop_mosaics()
            for path in paths.values():
                remove_sidecars(path)
                (drafts / path.name).replace(path)
        finally:
            shutil.rmtree(drafts, ignore_errors=True)

    def _set_aside(self, sheet: Sheet) -> None:
        """An earlier run's files must not pass for this one's, yet are not ours to delete."""
        for path in filter(Path.is_file, self._settings.paths(sheet).values()):
            with suppress(OSError):
                self._drop_mosaics()
                path.replace(path.with_suffix(".tif.outdated"))

    def _drop_mosaics(self) -> None:
        """If the run were stopped, they would show new sheets beside old ones."""
        for kind in KINDS:
            with suppress(OSError):
                self._settings.mosaic(kind).unlink()
