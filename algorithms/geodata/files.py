"""Finishing files safely."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import RockheadError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write beside `path`. It takes that name only if the block ends without an error."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
    except OSError as error:
        raise _unwritable(path, error) from error
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        draft.unlink(missing_ok=True)


def _unwritable(path: Path, error: OSError) -> RockheadError:
    return RockheadError(
        f"Cannot write {path} ({error.strerror or error}): close it wherever it is open, "
        "or choose another place."
    )
