"""The one block loop. It owns threads, progress, cancelling and finishing files safely."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from ..errors import RockheadError
from ..geodata.geotiff import TILE, RasterOutput, explaining_failure, replacing_raster, writing
from ..geodata.grid import Grid
from ..progress import Progress

MOST_THREADS = 16  # more would only wait for the one that writes, each with a block in memory
BANDS_IN_HAND = 600  # shared by the threads; it holds their results to about 500 MB

# The values of each output in a block, as (bands, rows, columns) with NaN for nodata; none if it is empty.
Compute = Callable[[Grid], Sequence[np.ndarray]]


class EmptyMap(RockheadError):
    """Not one cell has a value."""


def write_blocks(grid: Grid, outputs: Sequence[RasterOutput], compute: Compute, progress: Progress) -> None:
    """Write all the outputs, or none: earlier files are replaced only once every new one is whole."""
    with ExitStack() as finishing, ExitStack() as working:
        drafts = [finishing.enter_context(replacing_raster(output.path)) for output in outputs]
        working.enter_context(explaining_failure(outputs[0].path))
        writers = [
            working.enter_context(writing(draft, output, grid))
            for draft, output in zip(drafts, outputs, strict=True)
        ]
        # Blocks are the unit of parallel work, so BLAS's own threads would only fight them.
        working.enter_context(threadpool_limits(1, "blas"))
        done, bands = 0, sum(len(output.bands) for output in outputs)
        progress = replace(progress, threads=min(progress.threads, MOST_THREADS, 1 + BANDS_IN_HAND // bands))
        for block, results in working.enter_context(closing(_computed(grid, compute, progress))):
            for writer, values in zip(writers, results, strict=False):
                writer.write(block, values)
            done += block.size
            progress.advance(done / grid.size)
        if all(writer.empty for writer in writers):
            raise EmptyMap(
                "The DEM has no valid cell in the area to map: "
                "check the extent, the mask, the greatest distance and the DEM's CRS."
            )


def _computed(
    grid: Grid, compute: Compute, progress: Progress
) -> Generator[tuple[Grid, Sequence[np.ndarray]], None, None]:
    """Blocks and their results in order, with just enough in hand to keep the threads busy."""
    pool = ThreadPoolExecutor(progress.threads)
    pending: deque[tuple[Grid, Future]] = deque()

    def oldest() -> tuple[Grid, Sequence[np.ndarray]]:
        block, future = pending.popleft()
        while not wait([future], timeout=0.2).done:
            progress.check()
        return block, future.result()

    try:
        for block in grid.blocks(TILE):
            pending.append((block, pool.submit(compute, block)))
            if len(pending) >= 3 * progress.threads - 2:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        pool.shutdown(cancel_futures=True)
