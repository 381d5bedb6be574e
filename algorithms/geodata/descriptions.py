"""Whether a description or a weathering grade is of rock. None means that it does not say.

BS 5930 writes the principal material in capitals, before the lesser ones: "GRAVEL of sandstone" is soil,
and "SANDSTONE recovered as gravel" is rock.
"""

import re
from functools import lru_cache

_ROCKS = (
    r"(?:sand|silt|mud|clay|lime|iron|grit|dolo|marl|whin|green|grain|pack|wacke|corn)stone|bedrock|rock(?:head)?|"
    r"shale|coal|chalk|conglomerate|breccia|(?:grey|gray)?wacke|dolomite|chert|gypsum|anhydrite|halite|arkose|"
    r"argillite|oolite|calc(?:arenite|ilutite|isiltite)|seat(?:earth|rock)|ganister|blaes|fakes|"
    r"(?:micro|meta)?(?:granite|granodiorite|diorite|gabbro|dolerite|basalt|syenite)|monzonite|tonalite|"
    r"aplite|pegmatite|rhyolite|rhyodacite|dacite|andesite|trachyte|felsite|porphyry|diabase|teschenite|"
    r"lamprophyre|peridotite|tuff(?:ite)?|ignimbrite|agglomerate|lava|whin|trap|slate|phyllite|schist|gneiss|"
    r"marble|(?:meta)?quartzite|hornfels|amphibolite|serpentinite|migmatite|mylonite|granulite|psammite|"
    r"(?:semi|meta)?pelite|meta(?:sand|silt|mud|lime)stone"
)
_SOILS = (
    r"clay|silt|sand|gravel|cobble|boulder|peat|(?:top|sub) ?soil|soil|turf|loam|mud|till|alluvium|colluvium|"
    r"drift|overburden|diamicton|saprolite|made ?ground|(?:back|rock)?fill|concrete|tarmac(?:adam)?|macadam|"
    r"asphalt|brick(?:work)?|masonry|hardcore|ballast|rubble|ash|slag|paving|sub-?base|scree|talus|shingle|"
    r"superficial|waste|bitumen|(?:road|cobble)stone"
)
_PIECES = (
    r"gravel|cobble|boulder|fragment|clast|chipping|piece|corestone|(?:rock)?fill|rubble|sett|scree|block"
)

_MATERIAL = re.compile(
    rf"\b(?=\w{{3}})(?:(?P<rock>{_ROCKS})|{_SOILS})s?\b(?![- ](?:sized?|grained|rich|bound))", re.I
)
_NOT_NATURAL = re.compile(
    r"^\W*(?:\w+ )?(?:made ?ground|fill|topsoil)\b|[(\[](?:made ?ground|fill)[)\]]", re.I
)
# What follows these words is a lesser part of the stratum.
_LESSER = re.compile(r"\b(?:with|containing|including|recovered as)\b|[.;](?:\s|$)", re.I)
_IN_PIECES = re.compile(
    rf"(?:(?:,|/| and| or)? ?(?:{_ROCKS}))*(?: (?:fine|medium|coarse|to|and))* (?:{_PIECES})s?\b", re.I
)
_PIECES_OF = re.compile(rf"\b(?:{_PIECES})s? (?:of|are|is)\b", re.I)
_A_BOULDER = re.compile(
    r"[(\[](?:boulder|cobble|corestone)s?[)\]]|(?:records|describes|logged) as (?:an? )?boulder", re.I
)
# Only rock is weak or strong, whatever its local name or its spelling. Strong ASH is volcanic.
_STRONG_THING = re.compile(
    r"(?i:(?:(?:extremely|very|moderately|medium) )?(?:weak|strong))\b[^A-Z.]*([A-Z]{3,})"
)
_PERHAPS = r"(?:possibl[ey]|probabl[ey]|presumed|assumed|suspected)"
_PERHAPS_BEDROCK = re.compile(rf"\b{_PERHAPS} (?:weathered )?(?:bedrock|rockhead)", re.I)
_DOUBT_BEFORE = re.compile(
    rf"\b(?:{_PERHAPS}(?: weathered)?|boulders? ?(?:or|/)|obstruction ?[(:-]|no) ?$", re.I
)
_DOUBT_AFTER = re.compile(
    rf"^ ?\?|^ obstruction|(?:\b{_PERHAPS}(?: a)?|\bor|/) ?(?:boulder|cobble)|boulder ?\?", re.I
)
_ROTTEN = re.compile(
    r"\b(?:completely (?:to \w+ )?(?:weathered|decomposed)|highly (?:to \w+ )?decomposed|residual soil)\b",
    re.I,
)
_GRADES = {"I": 1, "II": 2, "III": 3, "IV": 4, "V": 5, "VI": 6}
_GRADE = re.compile(r"\b(?:W?([1-6])|(VI|V|IV|III|II|I)[ABC]?)\b")
_LONGEST = 1000  # the principal material comes early


@lru_cache(maxsize=4096)
def describes_rock(description: str) -> bool | None:
    text = " ".join(description[:_LONGEST].split())
    if _NOT_NATURAL.search(text) or _A_BOULDER.search(text):
        return False
    material = _principal_material(text)
    strong = _STRONG_THING.match(text)
    if (
        strong
        and (strong[1] == "ASH" or not _MATERIAL.match(strong[1]))
        and not _in_capitals(material, strong)
    ):
        start, end = strong.span(1)
    elif material and material["rock"]:
        start, end = material.span()
    else:
        return None if material is None or _PERHAPS_BEDROCK.search(text) else False
    return _is_in_place(text[:start], text[end:])


def _in_capitals(material: re.Match[str] | None, strong: re.Match[str]) -> bool:
    """Whether the capitals that follow the strength run on into a known name, as in LONDON CLAY."""
    return material is not None and material.start() == strong.end() + 1 and material[0].isupper()


def _is_in_place(before: str, after: str) -> bool | None:
    """Whether a rock's name, between these words, is of the rock mass."""
    if _IN_PIECES.match(after) or _PIECES_OF.search(before.rpartition(".")[2]):
        return None if _PERHAPS_BEDROCK.search(after) else False
    if (_ROTTEN.search(before) or _ROTTEN.match(after.lstrip(",.( "))) and "strong" not in before.lower():
        return False
    return None if _DOUBT_BEFORE.search(before) or _DOUBT_AFTER.search(after) else True


def _principal_material(text: str) -> re.Match[str] | None:
    """The first in capitals, unless it is a lesser part or a formation in brackets; otherwise the first."""
    materials = _MATERIAL.finditer(text)
    first = next(materials, None)
    if first is None or first[0].isupper():
        return first
    capitals = next((material for material in materials if material[0].isupper()), first)
    between = text[first.end() : capitals.start()]
    return first if _LESSER.search(between) or between.count("(") > between.count(")") else capitals


@lru_cache(maxsize=4096)
def weathering_grade(text: str) -> int | None:
    """1 (fresh) to 6 (residual soil), from Roman or Arabic numerals. Of a split grade, the worse."""
    found = _GRADE.findall(text.upper())
    return max((int(digit) if digit else _GRADES[roman] for digit, roman in found), default=None)


def grade_is_rock(text: str) -> bool | None:
    grade = weathering_grade(text)
    return None if grade is None else grade <= 3
