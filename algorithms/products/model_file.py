"""The `.rockhead` file: a zip of JSON and arrays, described in docs/model-format.md.

Models pass between firms, so nothing in a file is trusted: sizes are checked before reading, and
nothing is unpickled or imported by name.
"""

import io
import json
import math
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pyproj import CRS
from pyproj.exceptions import CRSError

from ..errors import RockheadError
from ..geodata.boreholes import Locations, Surroundings
from ..geodata.crs import hold_context
from ..geodata.files import replacing
from ..models.interface import Model
from ..models.methods import MODELS
from .records import ARRAY_KINDS, Decoder, Encoder, Kinds
from .site_model import SiteModel

FORMAT = "rockhead-model"
VERSION = 1
MANIFEST = "model.json"
MAX_BYTES = 512 * 2**20  # unpacked
MAX_MANIFEST_BYTES = 64 * 2**20
TRIAL_TOLERANCE = 0.01  # metres

# What reading, building or trying out a model raises when the file is at fault.
_DAMAGE = (
    *(ValueError, TypeError, LookupError, ArithmeticError, RuntimeError, EOFError, OSError, MemoryError),
    *(zipfile.BadZipFile, zlib.error),
)


@dataclass(frozen=True)
class UnknownSurroundings:
    """What is kept of the rasters that a model was fitted on: the names of the features."""

    names: tuple[str, ...]

    def sample(self, xy: np.ndarray) -> np.ndarray:
        return np.full((len(xy), len(self.names)), np.nan, np.float32)


_KINDS: Kinds = {Model: MODELS, Surroundings: {"names": UnknownSurroundings}}


def save_model(site_model: SiteModel, path: Path) -> None:
    """The same model always gives the same bytes."""
    holes = replace(site_model.holes, surroundings=UnknownSurroundings(site_model.holes.surroundings.names))
    site_model = replace(site_model, holes=holes)
    encoder = Encoder(_KINDS)
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "site": encoder.encode(site_model, SiteModel),
        "trial": encoder.encode(_trial(site_model), np.ndarray),
    }
    members = {MANIFEST: json.dumps(manifest, indent=1, allow_nan=False).encode()}
    members.update({name: _array_bytes(array) for name, array in encoder.arrays.items()})
    _check_size(path, {name: len(data) for name, data in members.items()})
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)  # with a fixed date
            member.create_system, member.external_attr = 3, 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, 1)


def load_model(path: Path) -> SiteModel:
    try:
        _check_size(path, {path.name: path.stat().st_size})
        stream = path.open("rb")
    except OSError as error:
        raise RockheadError(f"Cannot read the model {path} ({error.strerror}): check the path.") from error
    with stream:
        if stream.read(2) != b"PK":
            raise _foreign(path)
        try:
            with zipfile.ZipFile(stream) as archive:
                return _read_model(archive, path)
        except _DAMAGE as error:
            cause = str(error).partition("\n")[0][:100]
            raise RockheadError(
                f"The model file {path.name} is damaged ({cause}): get a fresh copy, or fit the model again."
            ) from error


def _read_model(archive: zipfile.ZipFile, path: Path) -> SiteModel:
    unread = {member.filename: member.file_size for member in archive.infolist()}
    _check_size(path, unread)
    if MANIFEST not in unread:
        raise _foreign(path)

    def read(name: str) -> bytes:
        """Each member is read once and no further than its stated size, so the limit holds."""
        size = unread.pop(name)
        if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is packed in an unknown way")
        with archive.open(name) as member:
            return member.read(size)

    manifest = json.loads(read(MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise _foreign(path)
    decoder = Decoder(_KINDS, lambda name: _array_from(read(name)))
    version = decoder.decode(manifest["version"], int)
    if version > VERSION:
        raise RockheadError(
            f"The model file {path.name} has format version {version}, which is newer than this "
            f"Rockhead reads ({VERSION}): update the plugin."
        )
    if version != VERSION:
        raise ValueError(f"there is no format version {version}")
    site_model = decoder.decode(manifest["site"], SiteModel)
    _check_consistent(site_model)
    expected, found = decoder.decode(manifest["trial"], np.ndarray), _trial(site_model)
    if expected.shape != found.shape or not np.allclose(found, expected, 1e-4, TRIAL_TOLERANCE, True):
        raise ValueError("it does not predict what it did when it was saved")
    return site_model


def _trial(site_model: SiteModel) -> np.ndarray:
    """Depth quantiles beside a few holes. They expose parts that do not fit, or a library's changed ways."""
    holes = site_model.holes
    rows = np.linspace(0, len(holes) - 1, 8).astype(int)
    places = Locations(holes.xy[rows] + 25.0, holes.ground[rows], holes.surroundings)
    return site_model.model.predict(places).quantiles([0.05, 0.5, 0.95])


def _check_consistent(site_model: SiteModel) -> None:
    holes = site_model.holes
    count = len(holes)
    columns = [(holes.ids, "U"), (holes.ground, "f"), (holes.depth, "f")]
    columns += [(holes.reached, "b"), (holes.outcrop, "b")]
    if (
        count == 0
        or holes.xy.shape != (count, 2)
        or any(column.shape != (count,) or column.dtype.kind != kind for column, kind in columns)
        or not all(np.isfinite(column).all() for column in (holes.xy, holes.ground, holes.depth))
    ):
        raise ValueError("its table of holes is inconsistent")
    scale = 1.0 if site_model.terrain_scale is None else site_model.terrain_scale
    if not (0 < site_model.vertical_unit < math.inf and 0 < scale < math.inf):
        raise ValueError("its unit or terrain scale is impossible")
    if not _is_plane_crs(site_model.crs):
        raise ValueError("its CRS cannot be read")


def _is_plane_crs(text: str) -> bool:
    hold_context()
    try:
        return not CRS.from_wkt(text).is_geographic
    except CRSError:
        return False


def _check_size(path: Path, sizes: dict[str, int]) -> None:
    if sum(sizes.values()) > MAX_BYTES or sizes.get(MANIFEST, 0) > MAX_MANIFEST_BYTES:
        raise RockheadError(
            f"The model file {path.name} is too large, at {sum(sizes.values()) / 2**20:,.0f} MiB where the "
            f"limit is {MAX_BYTES >> 20} MiB ({MAX_MANIFEST_BYTES >> 20} MiB of it text): check that it is "
            "the right file, or fit a model to fewer holes."
        )


def _foreign(path: Path) -> RockheadError:
    return RockheadError(
        f"{path.name} is not a Rockhead model: choose a .rockhead file that one of the Map algorithms wrote."
    )


def _array_bytes(array: np.ndarray) -> bytes:
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asarray(array, order="C"), (1, 0), allow_pickle=False)
    return stream.getvalue()


def _array_from(data: bytes) -> np.ndarray:
    """`numpy.load` would first allocate whatever the header claims."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    if fortran_order or dtype.kind not in ARRAY_KINDS:
        raise ValueError("an array holds something other than numbers or text")
    return np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape).copy()
