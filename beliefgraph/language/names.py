"""Which spellings are one name, and which names an analyst may want to merge."""

# ruff: noqa: SIM905

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

# Names that share a blocking key with more than this many others are told apart by nothing in it.
MAX_BLOCK = 30
# Below this, two names have more than about one letter in five that differs.
MIN_LIKENESS = 0.8
# A name within another, or its initials, is a weaker sign than one wrong letter.
REORDERED, SHORTENED, INITIALS = 0.95, 0.75, 0.7

_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "\u0131": "i"}
    | dict.fromkeys("\u2018\u2019\u02bb\u02bc\u02be\u02bf`", "'")
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys([*map(chr, range(0x300, 0x370)), *"\u00ad\u200b\u200e\u200f\ufeff"], "")
)
_DEFANGED = re.compile(r"[\[({](?:\.|dot)[\])}]|\[([:@]|://)\]|^hxxp", re.IGNORECASE)
_INDICATOR = re.compile(
    r"(?P<host>[a-z]+://[^/\s]+|[\w.+-]+@[\w.-]+|(?:[\w-]+\.)*[\w-]{2,}\.[a-z]{2,}"
    r"|(?:[\w-]\.)+(?:com|net|org|io|co|exe|dll)|[a-z]:\\.*|[\da-f]*:[\da-f]*:[\da-f:]*)"
    r"(?P<path>/\S*)?",
    re.IGNORECASE,
)
_NOISE = re.compile(r"'s\b|'|(?<=\d),(?=\d{3}\b)")
_EZAFE = re.compile(r"(?<=[a-z]{3})[- ]e[- ](?=[a-z]{3})")
_PART = re.compile(
    r"(?:(?<![\w.])[-.](?=\d))?(?:[^\s!-/:-@\[-`{-~\u00ab\u00bb\u201c-\u201e]|[$%]"
    r"|(?<=\d)[-.,:/](?=\d))+(?:[+#]+(?!\w))?|&"
)
_ARTICLES = frozenset({"the", "a", "an"})
_HONORIFICS = frozenset({"mr", "dr", "prof", "professor", "sir"})
# Before a surname alone these tell two people apart, or are part of a name such as "MS Office".
_BEFORE_A_FULL_NAME = _HONORIFICS | frozenset(
    "mrs ms miss dame rev gen col colonel lt lieutenant maj capt captain sgt sergeant adm admiral "
    "sen senator rep gov governor president".split()
)
_SPELLINGS = {
    spelling: usual
    for usual, others in {
        "and": "&",
        "saint": "st",
        "mount": "mt",
        "corporation": "corp",
        "limited": "ltd",
        "incorporated": "inc",
        "department": "dept",
        "organization": "organisation",
        "center": "centre",
        "defense": "defence",
        "labor": "labour",
        "harbor": "harbour",
        "muhammad": "mohammed mohammad mohamed muhammed",
        "hezbollah": "hizbollah hizballah hizbullah",
        "taliban": "taleban",
        "osama": "usama",
        "kyiv": "kiev",
    }.items()
    for spelling in others.split()
}
# Only short forms that mean one thing the world over; any other belongs to its own report.
_SHORT_FORMS = {
    "unitedstates": "us",
    "unitedstatesofamerica": "us",
    "usa": "us",
    "unitedkingdom": "uk",
    "unitednations": "un",
    "europeanunion": "eu",
}
_LINKING = frozenset({"of", "the", "and", "for", "de", "la"})


class Likeness(NamedTuple):
    """Two names that may mean one thing, and how alike they are, from 0 to 1."""

    first: str
    second: str
    score: float


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """Return the key that the spellings of one name share.

    >>> name_key("the U.S.") == name_key("US"), name_key("APT 28") == name_key("APT29")
    (True, False)
    """
    if "." in name or ":" in name:
        indicator = _INDICATOR.fullmatch(_DEFANGED.sub(_refang, name.strip()))
        if indicator and not indicator[0].lower().startswith(("st.", "mr.", "dr.", "mt.")):
            return indicator["host"].lower() + (indicator["path"] or "").rstrip("/")
    key = ""
    for word in _words(name):
        key += " " + word if word[0].isdigit() and key[-1:].isdigit() else word
    # A "q" with no "u" is transliterated Arabic, whose "ai" is also written "ae".
    key = key.replace("qae", "qai")
    return _SHORT_FORMS.get(key, key) or name.strip() or name


def _refang(found: re.Match[str]) -> str:
    return found[1] or ("http" if found[0].lower() == "hxxp" else ".")


def _words(name: str) -> list[str]:
    if name.isascii():
        name = name.lower()
    else:
        name = unicodedata.normalize("NFKD", name).casefold().translate(_LETTERS)
    words = _PART.findall(_EZAFE.sub(" i ", _NOISE.sub("", name)))
    if len(words) > 1 and words[0] in _ARTICLES and (words[0] == "the" or _is_article(name, words)):
        del words[0]
    while len(words) > 2 and words[0] in _BEFORE_A_FULL_NAME:
        del words[0]
    if len(words) == 2 and words[0] in _HONORIFICS and words != ["dr", "congo"]:
        del words[0]
    return [_SPELLINGS.get(word, word) for word in words]


def _is_article(name: str, words: list[str]) -> bool:
    """Tell "a gunman" from "A. Reyes", "A-10" and "A & B"."""
    return name.lstrip().startswith(words[0] + " ") and words[1].isalpha() and len(words[1]) > 1


def likely_same(names: Iterable[str]) -> list[Likeness]:
    """Suggest pairs to merge, likeliest first, in time that grows linearly with the names.

    Names that already share a key count once. Names whose numbers differ are never suggested.
    """
    by_key = {name_key(name): name for name in sorted(set(names), reverse=True)}
    words = {key: _words(name) for key, name in by_key.items()}
    blocks: defaultdict[str, list[str]] = defaultdict(list)
    for key in by_key:
        numbers = " ".join(re.findall(r"\d+", key))
        for block in set(_blocking_keys(key, words[key])):
            blocks[f"{numbers}|{block}"].append(key)
    small = (block for block in blocks.values() if len(block) <= MAX_BLOCK)
    pairs = {pair for block in small for pair in combinations(block, 2)}
    scored = ((a, b, _likeness(a, words[a], b, words[b])) for a, b in pairs)
    named = ((by_key[a], by_key[b], score) for a, b, score in scored if score)
    found = [Likeness(min(a, b), max(a, b), score) for a, b, score in named]
    return sorted(found, key=lambda pair: (-pair.score, pair.first, pair.second))


def _blocking_keys(key: str, words: list[str]) -> Iterator[str]:
    yield key
    if 4 < len(key) < 60:
        yield from (key[:at] + key[at + 1 :] for at in range(len(key)))
        yield "consonants " + re.sub(r"[aeiouy]|(.)(?=\1)", "", key)
    if len(words) > 1:
        yield "words " + " ".join(sorted(words))
        yield from (_initials(words), words[-1], words[0] + words[-1])
        yield from ("".join(words[1:]), "".join(words[:-1]))


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words if word not in _LINKING)


def _likeness(a: str, a_words: list[str], b: str, b_words: list[str]) -> float:
    from rapidfuzz.distance.Indel import normalized_similarity as alike

    if sorted(a_words) == sorted(b_words):
        return REORDERED
    if set(a_words) < set(b_words) or set(b_words) < set(a_words):
        return SHORTENED
    if a == _initials(b_words) or b == _initials(a_words):
        return INITIALS
    # Only the words that differ count, or "North Harbour Union" is like "South Harbour Union".
    rest = [
        "".join(w for w in x if w not in y) for x, y in ((a_words, b_words), (b_words, a_words))
    ]
    if min(map(len, rest)) == 1 and rest[0][0] == rest[1][0] and len(a_words) > 1:
        return INITIALS
    if alike(*rest) < MIN_LIKENESS - 0.1:
        return 0.0
    ratio = alike(a, b)
    return round(ratio, 3) if ratio >= MIN_LIKENESS else 0.0
