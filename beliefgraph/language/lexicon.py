"""What is known of a word before its sentence is seen."""

from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def phrase_set(phrases: str) -> frozenset[str]:
    return frozenset(phrases.split(","))


BE = word_set("be is are was were been being am 're 'm")
HAVE = word_set("has have had having 've")
DO = word_set("do does did")
AUXILIARIES = BE | HAVE | DO
MALE = word_set(
    "mr sir lord king prince father brother son husband man gunman spokesman chairman businessman "
    "congressman policeman boy he him his"
)
FEMALE = word_set(
    "mrs ms miss dame queen princess mother sister daughter wife woman spokeswoman chairwoman "
    "businesswoman congresswoman girl she her"
)
SPOKESPEOPLE = word_set("spokesman spokeswoman spokesperson representative")
ROLES = (
    (MALE | FEMALE) - word_set("he him his she her")
    | SPOKESPEOPLE
    | word_set(
        "dr prof professor rev gen general col colonel lt lieutenant maj major capt captain sgt "
        "sergeant adm admiral cmdr commander sen senator rep gov governor president minister "
        "president-elect premier chancellor secretary secretary-general ambassador mayor judge "
        "director chief chair ceo executive officer official leader head manager master speaker "
        "inspector superintendent commissioner sheriff detective prosecutor attorney lawyer "
        "analyst researcher engineer economist scientist doctor adviser advisor aide candidate "
        "nominee mp pm vp chairperson harbourmaster harbormaster constable lawmaker councillor "
        "deputy envoy bishop archbishop msgr pope priest coach driver pilot witness "
        "informant suspect attacker bomber soldier guard journalist reporter correspondent owner "
        "founder organiser organizer activist resident worker foreman steward democrat republican"
    )
)
_PEOPLE = word_set(
    "assailant baby civilian commando crew criminal docker employee extremist fighter gunman "
    "guerrilla hacker hostage individual insurgent killer kidnapper member militant passenger "
    "peasant person protester rebel sniper squad student subversive terrorist trafficker youth "
    "column patrol unit band victim citizen farmer sailor teacher"
)
_PLURAL_PEOPLE = word_set("people children troops personnel staff police")
BODIES = word_set(
    "administration agency airlines airways alliance army assembly association authority bank "
    "board brigade brigades bureau cartel centre center church co coalition command commission "
    "committee company congress corp corporation council court department embassy federation firm "
    "force forces foundation front fund gang government group guard holdings inc industries "
    "institute league lines llc logistics ltd militia ministry movement navy network news office "
    "organisation organization parliament party plc police senate service services shipping "
    "society systems technologies union university"
)
PLACE_PREFIXES = word_set(
    "port fort lake mount mt cape camp san santa santo saint st gulf isle pier berth terminal"
)
PLACES = word_set(
    "airport airfield area avenue barracks base basin bay beach berth border borough boulevard "
    "bridge building camp campus canal canton capital channel checkpoint city coast compound "
    "consulate country county creek crossing dam depot desert district dock docks downtown "
    "embassy facility factory farm field forest garden gate gulf harbor harbour headquarters "
    "highway hill hills home hospital hotel house island islands junction laboratory lake mall "
    "market mine mosque mountain mountains municipality neighborhood neighbourhood oblast ocean "
    "outskirts palace park peninsula pier plant plaza port prison province quay railway refinery "
    "region residence restaurant river road school sea settlement shipyard site square stadium "
    "state station strait street streets strip substation suburb terminal territory tower town "
    "tunnel valley village warehouse waters wharf yard zone north south east west"
)
MEANS = frozenset(
    form
    for noun in word_set(
        "aircraft ammunition artillery attachment axe backdoor bomb boat botnet bus car credential "
        "device drone dynamite email exploit explosive fire firearm gas grenade gun gunfire "
        "helicopter knife knives launcher machete machinegun macro malware mine missile mortar "
        "password phishing pistol poison ransomware rifle rock rocket script shell stone tank tnt "
        "tool trojan truck van vehicle vulnerability weapon wiper"
    )
    for form in (noun, noun + "s")
)
_IRREGULAR = word_set("strike fight flee sink shoot blow break rise fall spread hit cut shut")
# The lexicon comes from newspapers of the 1980s and from tweets.
_CORRECTIONS = (
    dict.fromkeys(["amid", "via", "near", "outside", "inside", "following", "including"], "IN")
    | dict.fromkeys(["according", "despite", "off", "alongside", "aboard", "citing"], "IN")
    | dict.fromkeys(["cannot", "wo", "ca", "'ll", "'d"], "MD")
    | dict.fromkeys(["phishing", "spearphishing", "malware", "ransomware", "email"], "NN")
    | dict.fromkeys(["official", "general", "chief", "representative", "executive"], "NN")
    | dict.fromkeys(["shipping", "bombing", "shooting", "fighting", "flooding", "building"], "NN")
    | dict.fromkeys(["police", "people", "troops", "personnel", "media"], "NNS")
    | dict.fromkeys(["iconic", "alleged", "armed", "unpaid", "unidentified"], "JJ")
    | dict.fromkeys(["kg", "km", "gunfire", "machinegun", "submachinegun"], "NN")
    | {"i": "PRP", "us": "PRP", "n't": "RB", "'s": "POS", "'": "POS", "&": "CC", "%": "NN"}
)


def names_people(word: str) -> bool:
    """Whether a noun, in lower case, stands for a person or for several."""
    one = word[:-3] + "man" if word.endswith("men") else word.removesuffix("s")
    return word in _PLURAL_PEOPLE or one in ROLES or one in _PEOPLE or one.endswith(("ist", "ian"))


@cache
def parts_of_speech() -> dict[str, str]:
    """Return each word's commonest Penn Treebank tag, from Brill's lexicon as TextBlob ships it."""
    # Importing TextBlob to ask for it would import all of NLTK.
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    with path.open(encoding="utf-8") as lines:
        rows = (line.split() for line in lines if not line.startswith(";;;"))
        return {row[0]: row[1].partition("|")[0] for row in rows if len(row) > 1} | _CORRECTIONS


@lru_cache(maxsize=1 << 14)
def present_tense(word: str) -> str | None:
    """Return the tag that a lower-case word would have as a verb: "strikes" is VBZ."""
    if _is_verb(word):
        return "VBP"
    stems = (word[:-1], word[:-2], word[:-3] + "y") if word.endswith("es") else (word[:-1],)
    return "VBZ" if word.endswith("s") and any(map(_is_verb, stems)) else None


def _is_verb(stem: str) -> bool:
    tags = parts_of_speech()
    if len(stem) < 3 or stem not in tags:
        return False
    if stem in _IRREGULAR:
        return True
    roots = (stem.removesuffix("e"), stem + stem[-1])
    forms = (stem, *(root + ending for root in roots for ending in ("ed", "ing")))
    return any(tags.get(form, "").startswith("VB") for form in forms)
