"""Rockhead along a line, and what a tunnel on that line will meet."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.integrate import trapezoid
from scipy.spatial import KDTree

from ..errors import RockheadError
from ..geodata.units import unit_symbol
from ..models.distribution import SCORES, Distribution
from ..progress import Progress
from .ground import FROM_COLLARS, Ground
from .points import top_names
from .section_lines import Alignment

MAX_POINTS = 1_000_000
MAX_LINES = 10_000
PLOT_FORMATS = (".png", ".svg", ".pdf")
FACES = ("rock", "mixed", "soil")
BANDS = (50, 95)  # per cent
DETAIL = 1500  # points on a line for its plot and its expected lengths, whatever the user's step
FINEST = 0.25  # metres
_BATCH = 2000


@dataclass(frozen=True)
class Units:
    """Metres in the unit that levels are given in, and in that of plan distances."""

    level: float
    plan: float

    def length(self, metres: float) -> str:
        return f"{metres / self.plan:,.0f} {unit_symbol(self.plan)}"


@dataclass(frozen=True)
class Profile:
    """Predictions along one line, in metres. All but `chainage`, `xy` and `axis` are NaN off the DEM."""

    line: Alignment
    chainage: np.ndarray
    xy: np.ndarray
    ground: np.ndarray
    depth: Distribution
    tops: np.ndarray  # the level of the top of each stratum (rows)
    axis: np.ndarray
    diameter: float | None

    @property
    def has_tunnel(self) -> bool:
        return self.diameter is not None and self.line.has_axis

    @property
    def crown(self) -> np.ndarray:
        return self.axis + (self.diameter or np.nan) / 2

    @property
    def invert(self) -> np.ndarray:
        return self.axis - (self.diameter or np.nan) / 2

    def rock_level(self) -> np.ndarray:
        return self.ground - self.depth.mean()

    def band(self, percent: int) -> np.ndarray:
        """The lower and upper level of the central interval that holds this share of rockhead."""
        return self.ground - self.depth.quantiles([0.5 + percent / 200, 0.5 - percent / 200])

    def faces(self) -> np.ndarray:
        """The probability of each of `FACES` (rows): rockhead above the crown, in the face, or under it."""
        above_crown = self.depth.probability_within(self.ground - self.crown)
        above_invert = self.depth.probability_within(self.ground - self.invert)
        return np.array([above_crown, above_invert - above_crown, 1 - above_invert])

    def face_lengths(self) -> list[float]:
        return [self.length_of(chance) for chance in self.faces()]

    def length_of(self, share: np.ndarray) -> float:
        """A probability or a condition summed along the line. Where it is unknown, it counts for nothing."""
        return float(trapezoid(np.nan_to_num(share.astype(float)), self.chainage))


def check_request(lines: Sequence[Alignment], step: float, diameter: float | None, plot: Path | None) -> None:
    if not step > 0:
        raise RockheadError("The step must be more than 0.")
    count = sum(line.length / step + 1 for line in lines)
    if count > MAX_POINTS or len(lines) > MAX_LINES:
        raise RockheadError(
            f"That would be {count:,.0f} points on {len(lines):,} line(s), and the limits are {MAX_POINTS:,} "
            f"and {MAX_LINES:,}: use a longer step or fewer lines."
        )
    if diameter and not any(line.has_axis for line in lines):
        raise RockheadError(
            "A tunnel needs the level of its axis, and the alignment has no Z: give it one, for example with "
            "'Set Z value', or leave the diameter unset."
        )
    if plot and plot.suffix.lower() not in PLOT_FORMATS:
        raise RockheadError(f"The plot cannot be saved as '{plot.name}': end its name in .png, .svg or .pdf.")


def profiles(
    lines: Sequence[Alignment], step: float | None, diameter: float | None, ground: Ground, progress: Progress
) -> list[Profile]:
    """Without a `step`, in enough detail to draw and to measure."""
    return [
        _profile(line, step or max(line.length / DETAIL, FINEST), diameter, ground, part)
        for line, part in progress.each(lines)
    ]


def _profile(
    line: Alignment, step: float, diameter: float | None, ground: Ground, progress: Progress
) -> Profile:
    model, chainage = ground.site.model, line.stations(step)
    xy, levels = line.positions(chainage), np.full(len(chainage), np.nan)
    table = np.full((len(SCORES), len(chainage)), np.nan, np.float32)
    tops = np.full((len(model.strata()), len(chainage)), np.nan)
    for start, _ in progress.each(range(0, len(chainage), _BATCH)):
        known, at = ground.locate(xy[start : start + _BATCH])
        if len(at):
            rows = start + np.flatnonzero(known)
            levels[rows], table[:, rows] = at.ground, model.predict(at).table
            tops[:, rows] = at.ground - model.stratum_tops(at)
    return Profile(
        line, chainage, xy, levels, Distribution(table), tops, line.axis_levels(chainage), diameter
    )


def summarise(details: Sequence[Profile], ground: Ground, units: Units, progress: Progress) -> None:
    """Log each line's expected lengths, and warn of what would make them mislead."""
    if all(np.isnan(one.ground).all() for one in details):
        raise RockheadError("The alignment lies wholly off the DEM: check its CRS, or choose another DEM.")
    if ground.model.dem is None:
        progress.warn(FROM_COLLARS)
    for one in details:
        line = f"Line {one.line.name}"
        if off := one.length_of(np.isnan(one.ground)):
            progress.warn(f"{line}: {units.length(off)} is off the DEM, with no values and in no length.")
        if one.has_tunnel:
            faces = zip(one.face_lengths(), FACES, strict=True)
            expected = ", ".join(f"{units.length(length)} of {face} face" for length, face in faces)
            progress.say(f"{line} is {units.length(one.line.length)} long. Expect {expected}.")
            if in_air := one.length_of(one.invert >= one.ground):
                progress.warn(
                    f"{line}: the tunnel is above ground for {units.length(in_air)}, which counts as soil "
                    "face. If it should not be, check the unit and datum of the line's Z."
                )
            if not one.line.levels.any():
                progress.warn(f"{line}: Z is 0 throughout. Check that the tunnel's axis is really there.")
        elif one.diameter:
            progress.warn(f"{line} has no Z, so no tunnel.")


def section_columns(
    stations: Sequence[Profile], lengths: np.ndarray, ground: Ground, units: Units
) -> dict[str, np.ndarray]:
    """A row per station. `lengths` are each line's expected lengths of `FACES`."""
    holes, unit, plan_unit = KDTree(ground.site.holes.xy), units.level, units.plan
    tables = []
    for one, expected in zip(stations, lengths, strict=True):
        count = len(one.chainage)
        table = {"line": np.full(count, one.line.name), "chainage": one.chainage / plan_unit}
        table |= {name: values / unit for name, values in _levels(one, ground.site.model.strata()).items()}
        table["axis_level"] = one.axis / unit
        if one.diameter is not None:
            table |= {f"p_{face}": chance for face, chance in zip(FACES, one.faces(), strict=True)}
            table["rock_cover"] = (one.rock_level() - one.crown) / unit
            table["cover_lo95"] = (one.band(95)[0] - one.crown) / unit
            table |= {f"len_{face}": np.full(count, expected[i] / plan_unit) for i, face in enumerate(FACES)}
        table["hole_dist"] = holes.query(one.xy)[0] / plan_unit
        table["ground_by"] = np.where(np.isnan(one.ground), "", ground.source)
        tables.append(table | {"reason": _reasons(one)})
    if not any(one.line.has_axis for one in stations):
        del tables[0]["axis_level"]
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def _levels(one: Profile, strata: Sequence[str]) -> dict[str, np.ndarray]:
    levels = {
        "ground": one.ground,
        "rock_level": one.rock_level(),
        "rock_depth": one.depth.mean(),
        "rock_sd": one.depth.sd(),
    }
    for percent in BANDS:
        levels[f"level_lo{percent}"], levels[f"level_hi{percent}"] = one.band(percent)
    return levels | dict(zip(top_names(strata), one.tops, strict=True))


def _reasons(one: Profile) -> np.ndarray:
    cases = {
        "off the DEM": np.isnan(one.ground),
        "the line has no Z": np.isnan(one.axis) & (one.diameter is not None),
        "the tunnel is above ground": one.invert >= one.ground,
        "the crown is above ground": one.crown > one.ground,
    }
    return np.select(list(cases.values()), list(cases), "").astype(object)
