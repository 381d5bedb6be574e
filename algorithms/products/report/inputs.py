"""The parts of a report that say what went in."""

from collections.abc import Mapping

import numpy as np

from ...geodata.outcomes import FLAGGED, LEFT_OUT, Outcomes
from .page import Page

_MOST_LISTED = 100  # rows of each status


def add_inputs(
    page: Page, inputs: Mapping[str, str], settings: Mapping[str, str], versions: Mapping[str, str]
) -> None:
    page.heading("Inputs, settings and versions")
    page.facts(inputs)
    page.heading("Settings", 3)
    page.facts(settings)
    page.heading("Versions", 3)
    page.note(", ".join(f"{name} {version}" for name, version in versions.items()))


def add_outcomes(page: Page, outcomes: Outcomes) -> None:
    """Every cause is counted. A long list of rows keeps some of each cause, the rarest in full."""
    page.heading("Holes left out or flagged")
    page.paragraph(outcomes.summary()[0] + ("" if outcomes.notes else " None is flagged."))
    status, reasons = outcomes.status, outcomes.reasons
    for kind, heading in ((LEFT_OUT, "Left out"), (FLAGGED, "Flagged and kept")):
        if not len(rows := np.flatnonzero(status == kind)):
            continue
        causes = outcomes.causes(kind)
        page.heading(f"{heading}: {len(rows):,}", 3)
        if len(rows) > 10:
            page.table(["Cause", "Rows"], [(cause, f"{count:,}") for cause, count in causes.most_common()])
        listed = rows.tolist() if len(rows) <= _MOST_LISTED else _some_of_each(outcomes, rows)
        lines = [(f"{row + 1:,}", str(outcomes.ids[row]), reasons[row]) for row in listed]
        page.table(["Row", "Hole", "Reason"], lines, text_columns=3)
        if len(listed) < len(rows):
            page.note(f"These are {len(listed)} of {len(rows):,}. The output layer gives every row's reason.")


def _some_of_each(outcomes: Outcomes, rows: np.ndarray) -> list[int]:
    by_cause: dict[str, list[int]] = {}
    for row in rows.tolist():
        by_cause.setdefault(outcomes.notes[row][-1].cause, []).append(row)
    each = max(_MOST_LISTED // 4 // len(by_cause), 1)
    return [row for alike in sorted(by_cause.values(), key=len) for row in alike[:each]]
