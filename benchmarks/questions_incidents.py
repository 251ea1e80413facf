"""Score the incident template on MUC-3/4's keys, in the halves that it was and was not tuned on.

Usage: python -m benchmarks.questions_incidents DATA_FOLDER
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from beliefgraph.language.templates import fill_template, load_template

ROLES = {
    "perpetrator": "PerpInd",
    "organisation": "PerpOrg",
    "target": "Target",
    "victim": "Victim",
    "weapon": "Weapon",
}


def read_messages(data: Path) -> list[tuple[str, dict[str, Any]]]:
    text = (data / "muc-messages.txt").read_text(encoding="utf-8")
    parts = re.split(r"(?m)^(TST\d-MUC\d-\d+)[ \t]*$", text)
    bodies = dict(zip(parts[1::2], parts[2::2], strict=True))
    lines = (data / "muc-keys.jsonl").read_text(encoding="utf-8").splitlines()
    return [(bodies[key["id"]], key) for key in map(json.loads, lines)]


def plain(words: str) -> str:
    return " ".join(w for w in re.findall(r"\w+", words.lower()) if w not in ("a", "an", "the"))


def count(answers: Sequence[str], key: dict[str, Any], role: str) -> Counter[str]:
    """Match each answer to at most one entity of the key, by any of its mentions, exactly."""
    entities = {
        frozenset(map(plain, mentions))
        for incident in key["incidents"]
        for mentions in incident[role]
    }
    unmatched = sorted(entities, key=sorted)
    for answer in answers:
        if match := next((entity for entity in unmatched if plain(answer) in entity), None):
            unmatched.remove(match)
    return Counter(right=len(entities) - len(unmatched), given=len(answers), wanted=len(entities))


def figures(counts: Counter[str]) -> str:
    right, given, wanted = counts["right"], counts["given"], counts["wanted"]
    shares = right / max(given, 1), right / max(wanted, 1), 2 * right / max(given + wanted, 1)
    return "precision {:5.1f}  recall {:5.1f}  F1 {:5.1f}".format(*(100 * s for s in shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds muc-keys.jsonl")
    messages, template = read_messages(parser.parse_args().data), load_template("incident")
    for part, chosen in (("tuned", messages[:50]), ("held out", messages[50:])):
        counts: dict[str, Counter[str]] = {name: Counter() for name in ROLES}
        started = time.process_time()
        for text, key in chosen:
            filled = fill_template(template, None, text, None)
            for name, role in ROLES.items():
                counts[name] += count([answer.name for answer in filled[name]], key, role)
        print(f"{part}: {(time.process_time() - started) / len(chosen):.1f} CPU s a message")
        for name, found in (counts | {"all": sum(counts.values(), Counter())}).items():
            print(f"  {name:14}{figures(found)}")


if __name__ == "__main__":
    main()
