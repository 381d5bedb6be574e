import io
import json
import zipfile

import hillside
import numpy as np
import pytest

from rockhead.algorithms.errors import RockheadError
from rockhead.algorithms.products.model_file import MAX_BYTES, load_model, save_model


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return hillside.save_kriging(folder / "model.rockhead", hillside.write_dem(folder / "dem.tif", 50))


def rewritten(saved, path, change):
    """`change` is given the manifest and the other members, to alter in place."""
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("model.json"))
    change(manifest, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in {"model.json": json.dumps(manifest), **members}.items():
            archive.writestr(name, data)
    return path


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def test_a_loaded_model_saves_to_the_same_bytes(saved, tmp_path):
    save_model(load_model(saved), tmp_path / "again.rockhead")
    assert (tmp_path / "again.rockhead").read_bytes() == saved.read_bytes()


def test_numpy_reads_every_array_without_pickle(saved):
    with np.load(saved, allow_pickle=False) as archive:
        site = json.loads(archive["model.json"])["site"]
        assert archive[site["holes"]["xy"]].shape == (80, 2)
        assert all(archive[name].dtype.kind in "biufU" for name in archive if name != "model.json")


def depths(manifest):
    return manifest["site"]["holes"]["depth"]


@pytest.mark.parametrize(
    ("message", "change"),
    [
        ("newer .* update the plugin", lambda manifest, _: manifest.update(version=2)),
        ("not a Rockhead model", lambda manifest, _: manifest.update(format="other")),
        ("no kind", lambda manifest, _: manifest["site"]["model"].update(kind="os.system")),
        ("wrong fields", lambda manifest, _: manifest["site"].pop("crs")),
        ("CRS", lambda manifest, _: manifest["site"].update(crs="PROJCRS[")),
        ("damaged", lambda manifest, _: manifest["site"].update(vertical_unit="1")),
        ("damaged", lambda manifest, members: members.pop(depths(manifest))),
        ("inconsistent", lambda manifest, members: members.update({depths(manifest): npy(np.ones(3))})),
        (
            "other than numbers",
            lambda manifest, members: members.update({depths(manifest): npy(np.array([{}]))}),
        ),
        (
            "does not predict",
            lambda manifest, members: members.update({manifest["trial"]: npy(np.zeros((3, 8)))}),
        ),
    ],
)
def test_refusals(saved, tmp_path, message, change):
    with pytest.raises(RockheadError, match=message):
        load_model(rewritten(saved, tmp_path / "bad.rockhead", change))


def test_an_oversized_file_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.rockhead", "w") as archive:
        archive.writestr("arrays/0.npy", b"")
        archive.getinfo("arrays/0.npy").file_size = MAX_BYTES + 1
    with pytest.raises(RockheadError, match="too large"):
        load_model(tmp_path / "big.rockhead")


def test_foreign_and_missing_files(tmp_path):
    (tmp_path / "table.rockhead").write_text("x,y")
    for name, message in (("table", "not a Rockhead model"), ("absent", "Cannot read")):
        with pytest.raises(RockheadError, match=message):
            load_model(tmp_path / f"{name}.rockhead")


def test_any_damage_is_refused_or_harmless(saved, tmp_path):
    random, whole, path = np.random.default_rng(0), saved.read_bytes(), tmp_path / "damaged.rockhead"
    refused = 0
    for trial in range(150):
        data, place = bytearray(whole), random.integers(len(whole))
        data[place] ^= random.integers(1, 256)
        path.write_bytes(data[:place] if trial % 5 == 0 else data)
        try:
            save_model(load_model(path), path)
            assert path.read_bytes() == whole
        except RockheadError:
            refused += 1
    assert refused > 100
