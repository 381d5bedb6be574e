import pytest

import support


@pytest.fixture(scope="session")
def qgis_app(tmp_path_factory):
    return support.start_qgis(tmp_path_factory.mktemp("profile"))


@pytest.fixture
def run(qgis_app):
    """`run("kriging", INPUT=...)` is `processing.run` on a Rockhead algorithm."""
    return support.run_algorithm


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's real data, which is no part of the project."""
    if not (support.SHARED / "sites").is_dir():
        pytest.skip("the real data is absent")
    return support.SHARED
