import threading

import pytest

from rockhead.algorithms.errors import Cancelled
from rockhead.algorithms.progress import Progress


@pytest.mark.parametrize("threads", [1, 3])
def test_work_across_threads_keeps_its_order_and_stops_at_a_cancel(threads):
    assert Progress(threads=threads).map(abs, range(-50, 0)) == list(range(50, 0, -1))
    done = []
    with pytest.raises(Cancelled):
        Progress(cancelled=lambda: len(done) >= 5, threads=threads).map(done.append, range(1000))
    assert len(done) < 10


def test_a_cancel_does_not_wait_for_a_call_that_cannot_be_interrupted():
    started, release = threading.Event(), threading.Event()
    with pytest.raises(Cancelled):
        Progress(cancelled=started.is_set).wait_for(lambda: (started.set(), release.wait(60)))
    release.set()
    assert Progress().wait_for(lambda: 7) == 7


def test_parts_share_the_whole():
    seen = []
    for _, part in Progress(report=seen.append).part(0.5, 1).each("ab"):
        part.advance(0.5)
    assert seen == [0.5, 0.625, 0.75, 0.875]
