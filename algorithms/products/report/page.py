"""One self-contained HTML page. Whatever is put on it is text: nothing is read as markup."""

import base64
import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from ...geodata.files import replacing
from .figures import png

STYLE = Path(__file__).parents[3] / "resources" / "report" / "style.css"
MISSING = "–"


def number(value: float, decimals: int = 2, signed: bool = False) -> str:
    """With thousands separators and a true minus; a dash where it is undefined."""
    if not math.isfinite(value):
        return MISSING
    rounded = round(float(value), decimals) + 0.0
    return f"{rounded:{'+' if signed and rounded else ''},.{decimals}f}".replace("-", "−")


def percent(share: float, decimals: int = 0) -> str:
    return f"{100 * share:.{decimals}f}\N{NO-BREAK SPACE}%" if math.isfinite(share) else MISSING


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Page:
    """Add to it from top to bottom, then `write` it."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._title = title
        self._parts = [_tag("h1", title), _tag("p", subtitle, "subtitle")]

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append(_tag(f"h{level}", text))

    def paragraph(self, text: str) -> None:
        self._parts.append(_tag("p", text))

    def note(self, text: str) -> None:
        """Small print."""
        self._parts.append(_tag("p", text, "note"))

    def verdict(self, text: str, caution: bool = False) -> None:
        """A paragraph that stands out."""
        self._parts.append(_tag("p", text, "caution" if caution else "verdict"))

    def points(self, items: Iterable[tuple[str, str]]) -> None:
        """A list, each item a bold lead and its text."""
        lines = "".join(f"<li>{_tag('b', lead)} {escape(text)}</li>\n" for lead, text in items)
        self._parts.append(f"<ul>{lines}</ul>")

    def facts(self, facts: Mapping[str, str]) -> None:
        rows = "".join(f"<tr>{_tag('th', name)}{_tag('td', value)}</tr>\n" for name, value in facts.items())
        self._parts.append(f'<table class="facts">{rows}</table>')

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
        """The columns after the first `text_columns` are aligned as numbers."""

        def line(tag: str, cells: Sequence[str]) -> str:
            tags = (_tag(tag, cell, "number" * (at >= text_columns)) for at, cell in enumerate(cells))
            return f"<tr>{''.join(tags)}</tr>\n"

        head, body = line("th", headings), "".join(line("td", row) for row in rows)
        self._parts.append(f'<div class="scroll"><table><thead>{head}</thead>{body}</table></div>')

    def figure(self, figure: Figure, caption: str) -> None:
        """The caption's first sentence also stands for the picture where that cannot be seen."""
        data, name = base64.b64encode(png(figure)).decode(), escape(caption.partition(". ")[0])
        image = (
            f'<img alt="{name}" width="{100 * figure.get_figwidth():.0f}" src="data:image/png;base64,{data}">'
        )
        self._parts.append(f"<figure>{image}{_tag('figcaption', caption)}</figure>")

    def write(self, path: Path) -> None:
        head = (
            '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
            f"{_tag('title', self._title)}<style>\n{STYLE.read_text(encoding='utf-8')}</style>"
        )
        body = "\n".join(self._parts)
        html = f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'
        with replacing(path) as draft:
            draft.write_text(html, encoding="utf-8", errors="replace")


def _tag(name: str, text: str, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(text)}</{name}>"
