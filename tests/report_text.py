"""Reading a report as a browser would."""

from html.parser import HTMLParser
from pathlib import Path

KNOWN_TAGS = {"html", "head", "meta", "title", "style", "body", "h1", "h2", "h3", "p", "ul", "li", "b", "div"}
KNOWN_TAGS |= {"table", "thead", "tr", "th", "td", "figure", "img", "figcaption"}


class Report(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.pieces, self.headings = [], [], [], []
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.text = " ".join(self.pieces)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        if data.strip() and self.tags[-1] != "style":
            self.pieces.append(data.strip().replace("\N{NO-BREAK SPACE}", " "))
            self.headings += self.pieces[-1:] * (self.tags[-1] == "h2")

    def is_self_contained(self):
        return set(self.tags) <= KNOWN_TAGS and all(one.startswith("data:image/png") for one in self.sources)

    def row(self, first, cells):
        start = self.pieces.index(first) + 1
        return self.pieces[start : start + cells]
