"""Writing compressed, tiled GeoTIFFs a block at a time, so that none is ever left half-written."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import rasterio
from rasterio.crs import CRS
from rasterio.errors import RasterioIOError

from ..errors import RockheadError
from .files import replacing
from .grid import Grid, within

TILE = 256
NODATA = -9999.0
# What GDAL and QGIS keep beside a raster, and would show in place of a new one's values.
SIDECARS = (".aux.xml", ".ovr", ".ovr.aux.xml", ".msk")


@dataclass(frozen=True)
class RasterOutput:
    """A raster to write: 32-bit floats, or with `classes` whole numbers from 1 to 255."""

    path: Path
    bands: tuple[str, ...]  # their names
    unit: str = ""
    tags: Mapping[str, str] = field(default_factory=dict)
    classes: bool = False


class RasterWriter:
    def __init__(self, dataset: rasterio.io.DatasetWriter, grid: Grid) -> None:
        self._dataset, self._grid = dataset, grid
        self._moments = np.zeros((dataset.count, 3))  # count, sum, sum of squares
        self._lowest, self._highest = np.full((2, dataset.count), np.nan)

    @property
    def empty(self) -> bool:
        return not self._moments[:, 0].any()

    def write(self, block: Grid, values: np.ndarray) -> None:
        """`values` is (bands, rows, columns), with NaN for nodata."""
        void = np.isnan(values)
        for band, (layer, gaps) in enumerate(zip(values, void, strict=True)):
            known = (layer[~gaps] if gaps.any() else layer.ravel()).astype(float)
            if known.size:
                self._moments[band] += known.size, known.sum(), known @ known
                self._lowest[band] = np.fmin(self._lowest[band], known.min())
                self._highest[band] = np.fmax(self._highest[band], known.max())
        rows, columns = within(block.rows, self._grid.rows), within(block.columns, self._grid.columns)
        stored = np.where(void, self._dataset.nodata, values).astype(self._dataset.dtypes[0], copy=False)
        self._dataset.write(stored, window=((rows.start, rows.stop), (columns.start, columns.stop)))

    def store_statistics(self) -> None:
        """With these in the file, QGIS styles it without reading it through."""
        for band, (count, total, squares) in enumerate(self._moments):
            if count:
                self._dataset.update_tags(
                    band + 1,
                    STATISTICS_MINIMUM=self._lowest[band],
                    STATISTICS_MAXIMUM=self._highest[band],
                    STATISTICS_MEAN=total / count,
                    STATISTICS_STDDEV=np.sqrt(max(squares / count - (total / count) ** 2, 0)),
                    STATISTICS_VALID_PERCENT=100 * count / self._grid.size,
                )


@contextmanager
def replacing_raster(path: Path) -> Iterator[Path]:
    """`replacing`, which also clears away the earlier raster's statistics and pyramids."""
    with replacing(path) as draft:
        try:
            yield draft
        finally:
            _sidecar(draft, ".aux.xml").unlink(missing_ok=True)
    remove_sidecars(path)


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    """The file was created, so what GDAL reports as a failed write is nearly always a full disk."""
    try:
        yield
    except RasterioIOError as error:
        raise RockheadError(
            f"Writing {path} and the maps with it failed part-way: check that the disk has room."
        ) from error


def remove_sidecars(path: Path) -> None:
    for suffix in SIDECARS:
        with suppress(OSError):
            _sidecar(path, suffix).unlink()


def _sidecar(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


@contextmanager
def writing(draft: Path, output: RasterOutput, grid: Grid) -> Iterator[RasterWriter]:
    """Blocks that are not written hold nodata."""
    height, width = grid.shape
    with rasterio.open(
        draft,
        "w",
        driver="GTiff",
        width=width,
        height=height,
        count=len(output.bands),
        dtype="uint8" if output.classes else "float32",
        nodata=0 if output.classes else NODATA,
        crs=CRS.from_wkt(grid.crs),
        transform=grid.affine,
        tiled=True,
        blockxsize=TILE,
        blockysize=TILE,
        interleave="band",
        photometric="minisblack",
        compress="deflate",
        zlevel=1,
        predictor=1 if output.classes else 3,
        bigtiff="if_safer",
    ) as dataset:
        dataset.descriptions, dataset.units = output.bands, (output.unit,) * len(output.bands)
        dataset.update_tags(**output.tags)
        writer = RasterWriter(dataset, grid)
        yield writer
        writer.store_statistics()
    # Closing reports no errors, but the index of tiles is written last: a full disk leaves it unreadable.
    with rasterio.open(draft) as dataset:
        dataset.read([dataset.count], window=((height - 1, height), (width - 1, width)))


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse at once what could not be written, or would destroy an input or another output."""
    taken = {_identity(path): "is also an input" for path in inputs}
    for path in outputs:
        if path.suffix.lower() not in (".tif", ".tiff"):
            raise RockheadError(f"Maps are written as GeoTIFFs: give {path} a name that ends in .tif.")
        if path.is_dir():
            raise RockheadError(f"The output {path} is a folder: choose another name for it.")
        if clash := taken.get(_identity(path)):
            raise RockheadError(f"The output {path} {clash}: choose another name for it.")
        taken[_identity(path)] = "is given for two maps"


def _identity(path: Path) -> str:
    """Case is ignored, as it is on Windows and macOS."""
    return str(path.resolve()).casefold()
