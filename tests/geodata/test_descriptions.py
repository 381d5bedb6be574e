import pytest

from rockhead.algorithms.geodata.descriptions import describes_rock, weathering_grade

ROCK = [
    "Medium strong pink SANDSTONE with clay on joints",
    "Weak green MUDSTONE recovered as stiff gravelly CLAY",
    "weak green mudstone with bands of CLAY",
    "Moderately strong, slightly decomposed GRANITE.",
    "Strong pale LARVIKITE",
    "Strong purple ASH",
    "Interbedded SHALE and SILTSTONE. Gravel sized nodules at the base.",
    "Highly weathered SCHIST",
    "BASALT",
]
SOIL = [
    "gravel of sandstone",
    "Dense angular GRAVEL of sandstone",
    "DENSE GRAVEL OF SANDSTONE",
    "Angular gravel of strong SANDSTONE",
    "Loose sandstone GRAVEL",
    "Loose sandstone and shale gravel",
    "GRANITE BOULDER",
    "Strong pink GRANITE (boulder)",
    "Angular fragments of LIMESTONE in clay",
    "Stiff CLAY with SANDSTONE cobbles",
    "Stiff red CLAY (weathered MUDSTONE)",
    "MADE GROUND: crushed LIMESTONE",
    "Crushed LIMESTONE (FILL)",
    "Strong grey CONCRETE",
    "Extremely weak, completely decomposed TUFF (sandy SILT)",
    "Weak, highly decomposed GRANITE",
    "GNEISS, completely weathered",
    "Weakly cemented SAND",
    "Stiff BOULDER CLAY",
]
UNSAID = ["", "No recovery", "Possible BEDROCK", "BASALT (bedrock or boulder)", "GRAVEL (probable bedrock)"]


@pytest.mark.parametrize(("descriptions", "expected"), [(ROCK, True), (SOIL, False), (UNSAID, None)])
def test_the_principal_material_decides(descriptions, expected):
    assert [text for text in descriptions if describes_rock(text) is not expected] == []


def test_grades():
    typed = {
        "III": 3,
        "iv": 4,
        "III/IV": 4,
        "II-III": 3,
        "Grade VI": 6,
        "2": 2,
        "W5": 5,
        "IVa": 4,
        "Dm": None,
    }
    assert {text: weathering_grade(text) for text in typed} == typed
