"""The syntax of AGS3 and AGS4 files: groups of rows of text."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import RockheadError
from ..progress import SILENT, Progress

MAX_BYTES = 500_000_000
MAX_HEADINGS = 1000  # the standard's widest group has under 100

_RECORD_START = re.compile(r'"[^",]*",|"\*\*')
_GROUP_START = re.compile(r'"?\*\*\??(\w+)"?[,\s]*|"?GROUP"?, *"?(\w+)"?[,\s]*')


@dataclass(frozen=True)
class Row:
    """Cells and units by heading. `fault` says why its cells may be under the wrong headings."""

    line: int
    cells: dict[str, str]
    units: dict[str, str]
    fault: str = ""


@dataclass(frozen=True)
class AgsFile:
    """`groups` has every group's name, and the rows of those that were wanted. A repeated group is one."""

    groups: dict[str, list[Row]]
    stray_bytes: bool


@dataclass
class _Group:
    """A group as it is read. A record is its first line's number, and the cells of each of its lines."""

    name: str
    ags3: bool
    headings: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    records: list[tuple[int, list[list[str]]]] = field(default_factory=list)
    units_run_on: bool = False

    def add(self, line: int, text: str) -> None:
        cells = _cells(line, text, len(self.headings))
        if any(cells):
            (self._add_ags3 if self.ags3 else self._add_ags4)(line, text, cells)

    def _add_ags4(self, line: int, _text: str, cells: list[str]) -> None:
        kind = cells[0].strip().upper()
        if kind == "HEADING":
            self._name_columns(line, cells)
        elif kind == "UNIT":
            self.units = cells
        elif kind == "DATA":
            self.records.append((line, [cells]))
        elif kind != "TYPE":
            raise RockheadError(
                f"line {line} starts with '{cells[0][:20]}' where AGS4 has DATA: mend or remove that line"
            )

    def _add_ags3(self, line: int, text: str, cells: list[str]) -> None:
        """Long lines of headings or units end in a comma and run on; rows of data run on with <CONT>."""
        runs_on = text.rstrip().endswith('",')
        if cells[0].startswith("*") and not self.records:
            self._name_columns(line, self.headings + cells)
        elif cells[0] == "<UNITS>" or (self.units_run_on and len(self.units) < len(self.headings)):
            self.units += cells[:-1] if runs_on else cells
            self.units_run_on = runs_on
        elif cells[0] == "<CONT>" and self.records:
            self.records[-1][1].append(["", *cells[1:]])
        else:
            self.records.append((line, [cells]))

    def _name_columns(self, line: int, cells: list[str]) -> None:
        self.headings = [cell.strip().lstrip("*?").upper() for cell in cells]
        while self.headings and not self.headings[-1]:
            self.headings.pop()
        if len(self.headings) > MAX_HEADINGS:
            raise RockheadError(f"line {line} has over {MAX_HEADINGS} headings: export the file again")

    def rows(self) -> Iterator[Row]:
        if self.records and not self.headings:
            raise RockheadError(
                f"the {self.name} group has no headings above line {self.records[0][0]}: add them"
            )
        units = dict(zip(self.headings, self.units, strict=False))
        width = len(self.headings)
        for line, lines in self.records:
            cells = lines[0] if len(lines) == 1 else _continued(lines)
            fits = len(cells) >= width and not any(cells[width:])
            fault = "" if fits else f"line {line} has {len(cells)} cells for {width} headings"
            yield Row(line, dict(zip(self.headings, map(str.strip, cells), strict=False)), units, fault)


def read_ags(path: Path, wanted: Collection[str], progress: Progress = SILENT) -> AgsFile:
    """An error's message does not name the file. Bytes that are not UTF-8 become U+FFFD."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RockheadError(f"it is over {MAX_BYTES // 10**6} MB: export the holes and logs alone")
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            return _read_groups(lines, wanted, progress)
    except OSError as error:
        raise RockheadError(f"it cannot be read ({error.strerror or error}): check the path") from error


def _read_groups(lines: Iterable[str], wanted: Collection[str], progress: Progress) -> AgsFile:
    groups: list[_Group] = []
    stray_bytes = False
    for line, text in _records(lines, progress):
        if start := _GROUP_START.fullmatch(text):
            groups.append(_Group((start[1] or start[2]).upper(), ags3=bool(start[1])))
        elif groups and groups[-1].name in wanted:
            groups[-1].add(line, text)
            stray_bytes |= "\ufffd" in text
    if not groups:
        raise RockheadError(
            'it has no "GROUP" or "**" line, so it is not comma-separated AGS in ASCII or UTF-8: '
            "export it again as AGS3 or AGS4"
        )
    rows: dict[str, list[Row]] = {}
    for group in groups:
        progress.check()
        rows.setdefault(group.name, []).extend(group.rows())
    return AgsFile(rows, stray_bytes)


def _records(lines: Iterable[str], progress: Progress) -> Iterator[tuple[int, str]]:
    """Lines, joined where a quoted cell holds a newline. A stray quote never swallows the next record."""
    first, parts, in_quotes = 0, [""], False
    for number, text in enumerate(lines, 1):
        if number % 5000 == 0:
            progress.check()
        if in_quotes and not _RECORD_START.match(text):
            parts.append(text)
        else:
            yield first, "".join(parts).strip("\x1a\ufeff \t\n")
            first, parts, in_quotes = number, [text], False
        in_quotes ^= text.count('"') % 2 == 1
    yield first, "".join(parts).strip("\x1a\ufeff \t\n")


def _cells(line: int, text: str, width: int) -> list[str]:
    try:
        cells = next(csv.reader([text], skipinitialspace=True), [])
    except csv.Error as error:
        raise RockheadError(f"line {line} cannot be split into cells ({error}): mend its quotes") from error
    if (len(cells) != width or text.count('"') % 2) and text.startswith('"') and text.endswith('"'):
        # A quote that was not doubled, as in 6" casing, leaves the separators whole.
        between_separators = text[1:-1].split('","')
        if len(between_separators) == width:
            return between_separators
    return cells


def _continued(lines: list[list[str]]) -> list[str]:
    """Each cell's parts, joined. Some programs repeat later cells on a <CONT> line: those count once."""
    joined: list[list[str]] = [[] for _ in range(max(map(len, lines)))]
    for cells in lines:
        filled = [(parts, cell) for parts, cell in zip(joined, cells, strict=False) if cell]
        for order, (parts, cell) in enumerate(filled):
            if order == 0 or parts != [cell]:
                parts.append(cell)
    return ["".join(parts) for parts in joined]
