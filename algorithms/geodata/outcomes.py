"""What became of each row of a table of boreholes. No row vanishes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

USED = "used"  # it reached rock, and nothing is odd about it
LOWER_BOUND = "lower bound"  # the same, for a short hole
FLAGGED = "flagged"  # it informs the fit, but should be checked
LEFT_OUT = "left out"


@dataclass(frozen=True)
class Note:
    """Why a row was flagged or left out. Rows are counted by `cause`; `detail` is about this one."""

    cause: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.cause} ({self.detail})" if self.detail else self.cause


class Ledger:
    """The notes made while rows are checked, and which rows are still in."""

    def __init__(self, count: int) -> None:
        self.kept = np.ones(count, bool)
        self.notes: dict[int, tuple[Note, ...]] = {}

    def flag(self, rows: np.ndarray, cause: str, detail: Callable[[int], str] = lambda _row: "") -> None:
        for row in np.flatnonzero(rows & self.kept).tolist():
            self.notes[row] = (*self.notes.get(row, ()), Note(cause, detail(row)))

    def leave_out(self, rows: np.ndarray, cause: str, detail: Callable[[int], str] = lambda _row: "") -> None:
        for row in np.flatnonzero(rows & self.kept).tolist():
            self.notes[row] = (Note(cause, detail(row)),)
        self.kept &= ~rows


@dataclass(frozen=True)
class Outcomes:
    """Arrays follow the input's rows."""

    ids: np.ndarray
    hole: np.ndarray  # each row's number among the checked boreholes; -1 if it was left out
    short: np.ndarray
    notes: dict[int, tuple[Note, ...]] = field(default_factory=dict)  # by row

    def __len__(self) -> int:
        return len(self.hole)

    @property
    def status(self) -> np.ndarray:
        noted = np.zeros(len(self), bool)
        noted[list(self.notes)] = True
        return np.select([self.hole < 0, noted, self.short], [LEFT_OUT, FLAGGED, LOWER_BOUND], USED)

    @property
    def reasons(self) -> list[str]:
        """Empty for a row whose status is `USED`."""
        reasons = ["stopped short of rock" if short else "" for short in self.short.tolist()]
        for row, notes in self.notes.items():
            short = [reasons[row]] if reasons[row] and self.hole[row] >= 0 else []
            reasons[row] = "; ".join([*map(str, notes), *short])
        return reasons

    def causes(self, status: str) -> Counter[str]:
        """How many rows of this status have each cause."""
        matches = self.status == status
        return Counter(note.cause for row, notes in self.notes.items() if matches[row] for note in notes)

    def at_rows(self, of_holes: np.ndarray) -> np.ndarray:
        """A number for each checked borehole, as one for each row; NaN for rows left out."""
        return np.where(self.hole >= 0, of_holes[self.hole], np.nan)

    def flagging(self, holes: np.ndarray, note: Note) -> "Outcomes":
        """With a further note on the rows of the checked boreholes for which `holes` is true."""
        rows = np.flatnonzero(self.at_rows(holes) == 1).tolist()
        return replace(self, notes=self.notes | {row: (*self.notes.get(row, ()), note) for row in rows})

    def summary(self) -> list[str]:
        """Lines for the log."""
        used = self.hole >= 0
        lines = [
            f"Of {len(self):,} rows, {np.sum(used & ~self.short):,} reached rock, "
            f"{np.sum(used & self.short):,} are short holes, and {np.sum(~used):,} are left out."
        ]
        for status, heading in ((LEFT_OUT, "Left out"), (FLAGGED, "Flagged and kept")):
            if causes := self.causes(status):
                counts = "; ".join(f"{cause}: {count:,}" for cause, count in causes.most_common())
                lines.append(f"{heading}. {counts[0].upper()}{counts[1:]}.")
        return lines
