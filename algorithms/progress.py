"""How long jobs talk to their caller, without knowing QGIS."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import TypeVar

from .errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_THREADS = 8  # more would wait on Python itself, each with its arrays in memory


@dataclass(frozen=True)
class Progress:
    """Where a job reports to, and how many threads it may use. The default is silent."""

    report: Callable[[float], None] = lambda _fraction: None
    cancelled: Callable[[], bool] = lambda: False
    say: Callable[[str], None] = lambda _message: None
    warn: Callable[[str], None] = lambda _message: None
    threads: int = 1

    def check(self) -> None:
        """Raise `Cancelled` if the user has asked. Call it at least once a second."""
        if self.cancelled():
            raise Cancelled

    def advance(self, fraction: float) -> None:
        self.check()
        self.report(fraction)

    def part(self, start: float, end: float) -> "Progress":
        """The progress of a step that fills this stretch of the whole."""
        return replace(self, report=lambda fraction: self.report(start + fraction * (end - start)))

    def each(self, items: Sequence[Item]) -> Iterator[tuple[Item, "Progress"]]:
        """Each item with an equal part of the progress."""
        for number, item in enumerate(items):
            self.advance(number / len(items))
            yield item, self.part(number / len(items), (number + 1) / len(items))

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`work` on each item, across the threads, checking for a cancel before each."""

        def checked(item: Item) -> Result:
            self.check()
            return work(item)

        if min(self.threads, len(items)) < 2:
            return [checked(item) for item in items]
        with ThreadPoolExecutor(min(self.threads, _MOST_THREADS)) as pool:
            return list(pool.map(checked, items))

    def wait_for(self, call: Callable[[], Result]) -> Result:
        """Make a call that cannot be interrupted. On a cancel it is left to finish by itself."""
        self.check()
        pool = ThreadPoolExecutor(1)
        result = pool.submit(call)
        pool.shutdown(wait=False)
        while not wait([result], timeout=0.2).done:
            self.check()
        return result.result()


SILENT = Progress()
