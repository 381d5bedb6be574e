"""Reading the logs of `strata` into a checked site and its columns. Import it inside `execute`."""

import csv
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from ...errors import RockheadError
from ...geodata.cells import Column, texts
from ...geodata.hole_paths import HolePath
from ...geodata.logs import Log
from ...geodata.outcomes import Note
from ...geodata.units import unit_symbol
from ...models.strata_columns import Columns
from ...products.site import Site
from .borehole_reading import BoreholeInput, read_site
from .inclined_holes import moves_so_far, read_paths
from .log_inputs import LogTables, read_log_tables, some_of
from .raster_inputs import read_unit
from .run import Run

FEWEST_HOLES, MOST_HOLES = 4, 20_000
MOST_STRATA = 30


@dataclass(frozen=True)
class StrataInput:
    boreholes: BoreholeInput
    names: tuple[str, ...]
    columns: Columns  # a row for each of the site's holes


def read_strata(run: Run) -> StrataInput:
    names = _read_names(run)
    unit = read_unit(run, "BOREHOLE_UNITS")
    tables = read_log_tables(run, unit)
    table = tables.holes
    if len(table) > MOST_HOLES:
        raise RockheadError(
            f"'{table.name}' has {len(table):,} holes, and strata are fitted to at most {MOST_HOLES:,}: "
            "select those of one site."
        )
    field = run.text("STRATUM_FIELD")
    logs = tables.logs(texts(tables.intervals.column(field)))
    numbers, unlisted = _match(run, tables, logs, names, unit)
    columns = _columns(logs, read_paths(run, table), numbers, unit)
    if not columns.reached[:, -1].any():
        raise RockheadError(
            f"No log in column '{field}' goes down into '{names[-1]}': list the strata from the top down, "
            "ending with the rock."
        )
    if pair := columns.overturned():
        raise RockheadError(
            f"STRATA puts '{names[pair[0]]}' above '{names[pair[1]]}', but the logs have them the other way "
            "up: list the strata from the top down."
        )
    depths = [None if np.isnan(depth) else depth / unit for depth in columns.depth[:, -1].tolist()]
    rock, reached = (
        Column(field, depths, table.ids),
        Column(field, columns.reached[:, -1].tolist(), table.ids),
    )
    given = read_site(run, table, rock, reached, fewest=FEWEST_HOLES)
    site = given.site
    rows = np.flatnonzero(site.outcomes.hole >= 0)
    rows = rows[np.argsort(site.outcomes.hole[rows])]
    words = {"Stratum column": field, "Strata, top down": ", ".join(names), "Unlisted, so gaps": unlisted}
    site = replace(_noted(run, site, logs, columns), inputs=site.inputs | words)
    site = _at_rockhead(site, columns.lean[rows], moves_so_far(table)[rows])
    return StrataInput(replace(given, site=site), names, columns.subset(rows))


def _key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFC", name).casefold()).strip()


def _read_names(run: Run) -> tuple[str, ...]:
    """A name with a comma in it is put in double quotes."""
    typed = run.parameters.get("STRATA")
    if not isinstance(typed, list | tuple):
        typed = [
            name
            for line in csv.reader(run.text("STRATA").splitlines(), skipinitialspace=True)
            for name in line
        ]
    names = tuple(filter(None, (str(name).strip() for name in typed)))
    if not 2 <= len(names) <= MOST_STRATA:
        raise RockheadError(
            f"STRATA must list 2 to {MOST_STRATA} names, not {len(names)}: type them from the top down, "
            "separated by commas, such as fill,clay,rock."
        )
    if twice := [name for name, count in Counter(map(_key, names)).items() if count > 1]:
        raise RockheadError(f"STRATA lists {some_of(twice)} twice: give a stratum that recurs two names.")
    return names


def _match(
    run: Run, tables: LogTables, logs: list[Log], names: tuple[str, ...], unit: float
) -> tuple[dict[str, int], str]:
    """The number of each listed name, by its key; and the logged names that are not listed, in words."""
    numbers = {_key(name): number for number, name in enumerate(names)}
    lengths: dict[str, float] = defaultdict(float)
    for log in logs:
        for top, base, name, _ in log.intervals:
            lengths[name] += base - top
    logged = {_key(name) for name in lengths}
    if _key(names[-1]) not in logged:
        raise RockheadError(
            f"The rock, '{names[-1]}', is not in column '{run.text('STRATUM_FIELD')}' of "
            f"'{tables.intervals.name}', which has {some_of(filter(None, lengths), 8) or 'no names'}: "
            "check the column, and the spelling in STRATA."
        )
    if absent := [name for name in names if _key(name) not in logged]:
        run.progress.warn(f"No log has {some_of(absent)}, which will have no thickness: check the spelling.")
    unlisted = [
        f"{repr(name[:60]) if name else 'no name'} ({length:,.1f} {unit_symbol(unit)})"
        for name, length in sorted(lengths.items(), key=lambda item: -item[1])
        if _key(name) not in numbers
    ]
    words = ", ".join(unlisted[:10]) + (f" and {len(unlisted) - 10:,} more" if len(unlisted) > 10 else "")
    if unlisted:
        run.progress.warn(f"These are logged but not in STRATA, and are taken as gaps: {words}.")
    return numbers, words or "none"


def _columns(logs: list[Log], paths: list[HolePath], numbers: dict[str, int], unit: float) -> Columns:
    """For every row of the table, in vertical metres."""
    along = [
        np.array(
            [(*each[:2], numbers[key]) for each in log.intervals if (key := _key(each.value)) in numbers]
        )
        for log in logs
    ]
    ends = Columns.of(along, len(numbers)).depth[:, -1]
    lean = np.nan_to_num([path.at(end)[:2] for path, end in zip(paths, ends, strict=True)])
    vertical = [
        np.array([(unit * path.at(top)[2], unit * path.at(base)[2], number) for top, base, number in log])
        for log, path in zip(along, paths, strict=True)
    ]
    return Columns.of([log.reshape(-1, 3) for log in vertical], len(numbers), unit * lean)


def _at_rockhead(site: Site, lean: np.ndarray, moved: np.ndarray) -> Site:
    """With each inclined hole where it meets rock, under the ground there. The rock's level holds."""
    holes, rise = site.holes, np.zeros(len(lean))
    collars = holes.xy - moved
    if site.dem and lean.any():
        rise = site.dem.sample(collars + lean, site.crs) - site.dem.sample(collars, site.crs)
        rise = np.maximum(np.nan_to_num(rise), -holes.depth)
    holes = replace(holes, xy=collars + lean, ground=holes.ground + rise, depth=holes.depth + rise)
    return replace(site, holes=holes)


def _noted(run: Run, site: Site, logs: list[Log], columns: Columns) -> Site:
    """With what is odd about each log among the notes on its row."""
    notes, used, disordered = dict(site.outcomes.notes), site.outcomes.hole >= 0, columns.out_of_order()
    faults = [[problem for problem in log.problems if "not in order" not in problem] for log in logs]
    for row, log in enumerate(logs):
        found = [Note("untidy log", "; ".join(faults[row][:3]))] if faults[row] else []
        if disordered[row]:
            found.append(Note("strata out of order", "each contact is put where it best divides the log"))
        if not len(columns.logs[row]):
            notes[row] = (Note("no listed stratum" if log.intervals else "no log"),)
        elif found and used[row]:
            notes[row] = (*notes.get(row, ()), *found)
    for words, rows in (
        ("These holes have no log of a listed stratum, and are left out", np.isnan(columns.depth[:, -1])),
        ("These logs have strata out of the order of STRATA", disordered & used),
        ("These logs have gaps, overlaps or bad depths", used & [bool(each) for each in faults]),
    ):
        if rows.any():
            run.progress.warn(f"{words}: {some_of(site.outcomes.ids[rows])}.")
    return replace(site, outcomes=replace(site.outcomes, notes=notes))
