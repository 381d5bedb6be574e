"""The sheets of an index, each with a safe file name of its own, and the table of how they went."""

import csv
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

import numpy as np
import shapely

from ..errors import RockheadError
from ..geodata.cells import inert
from ..geodata.files import replacing
from ..geodata.map_area import merged_polygons

MOST_SHEETS = 100_000
LONGEST_STEM = 100  # bytes; most file systems allow a name 255


@dataclass(frozen=True)
class Sheet:
    name: str
    stem: str  # what its files' names start with
    outline: shapely.Geometry  # empty if the row has no polygon


@dataclass(frozen=True)
class Outcome:
    sheet: Sheet
    status: str  # made, kept or failed
    reason: str = ""


def index_sheets(names: Sequence[str], shapes: Sequence[shapely.Geometry | None] | np.ndarray) -> list[Sheet]:
    """In the order given, on which the file names do not depend."""
    if not 0 < len(names) <= MOST_SHEETS:
        raise RockheadError(f"The sheet index has {len(names):,} rows: give it from 1 to {MOST_SHEETS:,}.")
    outlines = [merged_polygons([shape]) for shape in shapes]
    wanted = [_safe(name) for name in names]
    reserved, stems = {stem.casefold() for stem in wanted}, {}
    taken: set[str] = set()
    # A name that needs no change has the first claim on it.
    for row in sorted(range(len(names)), key=lambda i: (wanted[i] != names[i], names[i], outlines[i].wkb)):
        stem = wanted[row]
        if stem.casefold() in taken:
            numbered = (f"{wanted[row]}_{number}" for number in count(2))
            stem = next(each for each in numbered if each.casefold() not in reserved)
        taken.add(stem.casefold())
        reserved.add(stem.casefold())
        stems[row] = stem
    return [Sheet(name, stems[row], outlines[row]) for row, name in enumerate(names)]


def _safe(name: str) -> str:
    """Letters of any script, digits, hyphens and underscores."""
    kept = (
        letter if letter in "-_" or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in unicodedata.normalize("NFC", name)
    )
    stem = "_".join("".join(kept).split()).lstrip("-")
    return stem.encode()[:LONGEST_STEM].decode(errors="ignore") or "sheet"


def write_outcomes(path: Path, outcomes: Sequence[Outcome]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        rows = ((each.sheet.name, each.sheet.stem, each.status, each.reason) for each in outcomes)
        for row in chain([("name", "file_stem", "status", "reason")], rows):
            csv.writer(file).writerow(map(inert, row))
