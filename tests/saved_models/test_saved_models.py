"""A model saved by any release opens in this one, and predicts what it did."""

import json

import pytest

from rockhead.algorithms.models.methods import MODELS
from rockhead.algorithms.products.model_file import VERSION
from saved_models.keep import FOLDER, predictions


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/*.rockhead")), ids=lambda path: path.parent.name + path.stem
)
def test_a_saved_model_predicts_what_it_did(qgis_app, tmp_path, path):
    expected, found = json.loads(path.with_suffix(".json").read_text()), predictions(path, tmp_path)
    assert {"rock_level", "rock_sd", "depth_p95"} < set(expected)
    for name, values in expected.items():
        assert found[name] == pytest.approx(values, abs=2e-3), name


def test_every_kind_of_model_is_kept():
    kept = {path.stem.replace("_", " ") for path in (FOLDER / f"version_{VERSION}").glob("*.rockhead")}
    assert kept >= set(MODELS), "run tests/saved_models/keep.py"
