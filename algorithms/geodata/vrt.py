"""A VRT mosaic of finished sheets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

import numpy as np
import rasterio
from rasterio.errors import RasterioError

from .geotiff import NODATA, replacing_raster
from .grid import Grid


@dataclass(frozen=True)
class SheetFile:
    """What a finished one-band raster says of itself."""

    path: Path
    grid: Grid
    band: str
    unit: str
    tags: dict[str, str]  # the file's and the band's


def read_sheet_file(path: Path, grid: Grid) -> SheetFile | None:
    """None if it is missing, damaged or of another size."""
    try:
        with rasterio.open(path, driver="GTiff") as dataset:
            height, width = dataset.shape
            dataset.read([1], window=((height - 1, height), (width - 1, width)))
            found = SheetFile(
                path, grid, dataset.descriptions[0], dataset.units[0], dataset.tags() | dataset.tags(1)
            )
    except RasterioError:
        return None
    return found if (height, width) == grid.shape else None


def write_vrt(path: Path, sheets: Sequence[SheetFile]) -> None:
    """The sheets are windows on one grid, in the VRT's own folder, which can be moved as a whole."""
    grids, first = [sheet.grid for sheet in sheets], sheets[0]
    whole = replace(
        first.grid,
        columns=range(min(grid.columns.start for grid in grids), max(grid.columns.stop for grid in grids)),
        rows=range(min(grid.rows.start for grid in grids), max(grid.rows.stop for grid in grids)),
    )
    statistics = (f'<MDI key="STATISTICS_{key}">{value}</MDI>' for key, value in _statistics(sheets).items())
    lines = [
        f'<VRTDataset rasterXSize="{len(whole.columns)}" rasterYSize="{len(whole.rows)}">',
        f"<SRS>{escape(whole.crs)}</SRS>",
        f"<GeoTransform>{', '.join(map(str, whole.affine.to_gdal()))}</GeoTransform>",
        '<VRTRasterBand dataType="Float32" band="1">',
        f"<Description>{escape(first.band)}</Description><UnitType>{escape(first.unit)}</UnitType>",
        f"<NoDataValue>{NODATA}</NoDataValue><Metadata>{''.join(statistics)}</Metadata>",
        *(_source(sheet, whole) for sheet in sheets),
        "</VRTRasterBand>",
        "</VRTDataset>",
    ]
    with replacing_raster(path) as draft:
        draft.write_text("\n".join(lines), encoding="utf-8")


def _source(sheet: SheetFile, whole: Grid) -> str:
    height, width = sheet.grid.shape
    size = f'xSize="{width}" ySize="{height}"'
    column, row = sheet.grid.columns.start - whole.columns.start, sheet.grid.rows.start - whole.rows.start
    return (
        f'<ComplexSource><SourceFilename relativeToVRT="1">{escape(sheet.path.name)}</SourceFilename>'
        f'<SourceBand>1</SourceBand><SrcRect xOff="0" yOff="0" {size}/>'
        f'<DstRect xOff="{column}" yOff="{row}" {size}/><NODATA>{NODATA}</NODATA></ComplexSource>'
    )


def _statistics(sheets: Sequence[SheetFile]) -> dict[str, float]:
    """Pooled from the sheets' own, so that styling the mosaic does not read it all."""
    low, high, mean, sd, share = (
        np.array([float(sheet.tags[f"STATISTICS_{key}"]) for sheet in sheets])
        for key in ("MINIMUM", "MAXIMUM", "MEAN", "STDDEV", "VALID_PERCENT")
    )
    cells = share * [sheet.grid.size for sheet in sheets]
    overall = np.average(mean, weights=cells)
    spread = np.sqrt(np.average(sd**2 + (mean - overall) ** 2, weights=cells))
    return {"MINIMUM": low.min(), "MAXIMUM": high.max(), "MEAN": overall, "STDDEV": spread}
