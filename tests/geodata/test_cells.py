import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rockhead.algorithms.errors import RockheadError
from rockhead.algorithms.geodata.cells import Column, bounded_numbers, numbers, texts, yes_no
from rockhead.algorithms.geodata.headings import likely_columns
from rockhead.algorithms.geodata.units import FOOT


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (
            [12.5, " 12.5 ", "12,5", "12.5 m", "12,5m", "+12.5", "1.25e1", "12.5\xa0M", "１２.５", "'12.5"],
            12.5,
        ),
        (["−3.5", "- 3,5", "-3.5 mOD"], -3.5),
        (["2,057.6", "2 057,6", "2.057,6", "2'057.6", "2\u202f057,6"], 2057.6),
        (
            [None, "", " ", "n/a", "N/A", "-", "—", "?", -9999, "-9999.0", float("nan"), "#N/A", -3.4e38],
            np.nan,
        ),
        (["12,5", "1,234"], [12.5, 1.234]),
        (["2,057.6", "1,234"], [2057.6, 1234]),
        (["2.057,6", "1.234"], [2057.6, 1234]),
        (["1.234", "0.0", 0], [1.234, 0, 0]),
        (["0,125"], 0.125),
    ],
)
def test_numbers_as_typed(typed, expected):
    np.testing.assert_array_equal(numbers(Column("depth", typed), 1.0), expected)


@pytest.mark.parametrize(
    "typed",
    [
        ["7", "1,234"],
        ["7.5", "1,234"],
        ["7,5", "1.234"],
        *(["7", bad] for bad in ("10-12", "1.2.3", "rock", "9 ft", ">4")),
    ],
)
def test_what_cannot_be_read_names_its_column_and_row(typed):
    with pytest.raises(RockheadError, match=r"Column 'depth', row 2 \(B\), holds"):
        numbers(Column("depth", typed, ["A", "B"]), 1.0)


def test_bounds_and_feet():
    values, bounds = bounded_numbers(Column("depth", [">15", "> 15", "≥15", ">=15 ft", "<15", "15'"]), FOOT)
    assert values.tolist() == [15] * 6
    assert bounds.tolist() == [1, 1, 1, 1, -1, 0]


def test_yes_and_no():
    typed = ["Yes", " y ", "TRUE", 1, True, 1.0, "no ", "N", "false", "0", False, None, "n/a"]
    np.testing.assert_array_equal(yes_no(Column("reached", typed)), [1] * 6 + [0] * 5 + [np.nan] * 2)
    with pytest.raises(RockheadError, match="row 1, holds 'maybe'"):
        yes_no(Column("reached", ["maybe"]))


def test_ids_join_whatever_their_type():
    assert texts(Column("id", [7, 7.0, " 7", None, "e\u0301"])) == ["7", "7", "7", "", "é"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(0, 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", " .", "'."]))
def test_any_locale_gives_the_number(hundredths, marks):
    typed = [f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in hundredths]
    np.testing.assert_allclose(numbers(Column("x", typed)), np.divide(hundredths, 100))


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.lists(st.text("0123456789.,' -+>e²٣m", max_size=9), max_size=3))
def test_any_text_is_read_or_refused(typed):
    try:
        assert not np.isinf(bounded_numbers(Column("x", typed))[0]).any()
    except RockheadError as error:
        assert "row" in str(error)


def test_likely_columns():
    found = likely_columns(["BH No.", "Easting", "Northing", "GL (mOD)", "Depth", "Depth to rock (m)"], False)
    assert [*filter(None, found.values())] == [
        "Depth to rock (m)",
        "GL (mOD)",
        "BH No.",
        "Easting",
        "Northing",
    ]
    found = likely_columns(["x", "depth", "final_depth", "rock_level"], True)
    assert [*filter(None, found.values())] == ["rock_level"]
