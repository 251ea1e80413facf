"""Score linking by meaning, on invented names that match no label of the incident ontology.

Usage: python -m benchmarks.ontology_linking

The names are model-labelled. A link is right if it is to the labelled concept or one below it.
Every other name chose the threshold; the rest are scored.
"""

from beliefgraph.ontology import meaning
from beliefgraph.ontology.exchange import INCIDENTS
from beliefgraph.schema.database import Database
from benchmarks.ontology_routing import hierarchy_in

NAMES = {
    "Explosive": "Semtex; booby trap; detonator; blasting charge; artillery round; warhead",
    "Firearm": "shotgun; Kalashnikov; carbine; sidearm; AK-47; automatic weapons",
    "Blade": "dagger; sword; cleaver; bayonet",
    "Vehicle": "pickup; sedan; minibus; freighter; scooter; SUV",
    "Illness": "upset tummy; dysentery; bronchitis; gastric infection",
    "Facility": "airfield; medical centre; kindergarten; seaport; nuclear reactor; bazaar",
    "Actor": "policemen; militants; infantry; fire brigade; mafia; townspeople",
    "Natural disaster": "tornado; deluge; aftershock; avalanche",
    "Contaminant": "microbes; weedkiller; trojan; sewer overflow",
    None: "Tobias Wrenn; Imke Dorran; next year's budget; two goals; the reading room; fish pies;"
    " a press release; Dunmoor; sixty trout; the minutes; a birthday party; the exchange rate;"
    " a violin; camera footage; the election; street lighting; an apology; Petra Halloway;"
    " the harvest; a second round; the weather forecast; tap water; a bakery; the pupils",
}


def main() -> None:
    hierarchy = hierarchy_in(INCIDENTS)
    rows = [(name, label) for label, names in NAMES.items() for name in names.split("; ")]
    chosen, meaning.NEAR = meaning.NEAR, 0
    found = meaning.nearest_concepts(Database(), hierarchy, [name for name, _ in rows])
    for part, half, thresholds in (
        ("tuning", 0, (0.5, 0.55, 0.6, 0.65, 0.7)),
        ("scored", 1, [chosen]),
    ):
        pairs = list(zip(rows, found, strict=True))[half::2]
        for threshold in thresholds:
            linked = [
                (label, near[0]) for (_, label), near in pairs if near and near[1] >= threshold
            ]
            right = sum(
                bool(label) and hierarchy.require(str(label)) in hierarchy.ancestors(iri)
                for label, iri in linked
            )
            wanted = sum(bool(label) for (_, label), _ in pairs)
            print(
                f"{part}, {threshold}: {right} right of {len(linked)} links;"
                f" {wanted} of {len(pairs)} names have a concept"
            )


if __name__ == "__main__":
    main()
