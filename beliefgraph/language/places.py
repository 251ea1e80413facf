"""The places that are known by name alone. Any other is known by the words around it."""

import re
from functools import cache
from importlib.resources import files

from beliefgraph.language.lexicon import parts_of_speech
from beliefgraph.language.names import name_key

_COUNTRIES = (
    "America, Britain, Great Britain, United Kingdom, England, Scotland, Wales, Northern Ireland, "
    "North Korea, South Korea, Burma, Czechia, Soviet Union, USSR, UAE, Ivory Coast, Bosnia, "
    "Kosovo, Holland, Turkiye"
)
_REGIONS = (
    "Africa, Asia, Europe, North America, South America, Latin America, Central America, "
    "Middle East, West Bank, Crimea, Kashmir, Arctic, Atlantic, Pacific, Mediterranean, Baltic, "
    "Caribbean, Siberia, Sahel, Balkans, Donbas, Darfur, Sinai, Tibet, Xinjiang, Catalonia, "
    "Bavaria, Quebec, Ontario, Alberta, Queensland, Alabama, Alaska, Arizona, Arkansas, "
    "California, Colorado, Connecticut, Delaware, Florida, Hawaii, Idaho, Illinois, Indiana, Iowa, "
    "Kansas, Kentucky, Louisiana, Maine, Maryland, Massachusetts, Michigan, Minnesota, "
    "Mississippi, Missouri, Montana, Nebraska, Nevada, New Hampshire, New Jersey, New Mexico, "
    "North Carolina, North Dakota, Ohio, Oklahoma, Oregon, Pennsylvania, Rhode Island, "
    "South Carolina, South Dakota, Tennessee, Texas, Utah, Vermont, Virginia, West Virginia, "
    "Wisconsin, Wyoming"
)
# Capitals, large cities and ports that give their name to no time zone.
_CITIES = (
    "Abu Dhabi, Abuja, Aleppo, Alexandria, Ankara, Antwerp, Astana, Atlanta, Baltimore, Bangalore, "
    "Barcelona, Basra, Beijing, Benghazi, Bern, Birmingham, Boston, Brasilia, Busan, Cali, "
    "Canberra, Cape Town, Chennai, Cleveland, Dallas, Delhi, Doha, Durban, Edinburgh, Frankfurt, "
    "Gdansk, Geneva, Genoa, Glasgow, Guangzhou, Guatemala City, Haifa, Hamburg, Hanoi, Houston, "
    "Islamabad, Jeddah, Kandahar, Kharkiv, Lahore, Las Vegas, Liverpool, Lyon, Manchester, "
    "Manhattan, Marseille, Mecca, Medellin, Miami, Milan, Mombasa, Montreal, Mosul, Mumbai, "
    "Munich, Naples, New Delhi, New Orleans, New York City, Odesa, Odessa, Osaka, Ottawa, "
    "Philadelphia, Piraeus, Pretoria, Quito, Rabat, Rio de Janeiro, Rotterdam, San Diego, "
    "San Francisco, San Jose, San Salvador, Sanaa, Seattle, Shenzhen, St Petersburg, Tel Aviv, "
    "The Hague, Valencia, Washington, Wellington, Wuhan"
)
# Time zones that are named after what is more often a person or a common word.
_NOT_PLACES = "Casey, Center, Chatham, Christmas, Davis, Dawson, Easter, Knox, Marengo, Midway, "
_NOT_PLACES += "Palmer, Regina, Resolute, Reunion, Stanley, Troll, Wake"


def is_known_place(name: str) -> bool:
    """Whether `name` is a country, a large city or a well-known region."""
    return name_key(name) in _places()


def is_country(name: str) -> bool:
    return name_key(name) in _countries()


def is_nationality(word: str) -> bool:
    """Whether a word, in lower case, is one such as "russian", "iraqi" or "french"."""
    if not word.endswith(("an", "ish", "ese", "i", "nch", "tch", "iss")):
        return False
    stems = (word[:-1], word[:-3], word[:-3] + "e", word + "y", word + "istan")
    return parts_of_speech().get(word.title()) == "JJ" or not _countries().isdisjoint(stems)


@cache
def _countries() -> frozenset[str]:
    listed = [re.sub(r" \(.*", "", row[1]) for row in _table("iso3166.tab")]
    return frozenset(map(name_key, listed + _COUNTRIES.split(", ")))


@cache
def _places() -> frozenset[str]:
    zones = {row[2].rpartition("/")[2].replace("_", " ") for row in _table("zone.tab")}
    names = [*zones - set(_NOT_PLACES.split(", ")), *_REGIONS.split(", "), *_CITIES.split(", ")]
    return _countries() | frozenset(map(name_key, names))


def _table(name: str) -> list[list[str]]:
    """Return a table of the time zone database, which lists every country and 400 cities."""
    lines = files("tzdata.zoneinfo").joinpath(name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
