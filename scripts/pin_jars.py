"""Print the pin list of a Maven artifact and all that it needs: SHA-256 sum, size and path.

python scripts/pin_jars.py org.neo4j:neo4j:5.26.30 > beliefgraph/schema/neo4j.pins
"""

import hashlib
import sys
import tempfile
from pathlib import Path

import jgo


def pins(coordinates: str) -> list[str]:
    repository = Path.home() / ".m2" / "repository"
    with tempfile.TemporaryDirectory() as folder:
        used = {digest(jar) for jar in jgo.build(coordinates, cache_dir=Path(folder)).all_jars}
    found = {digest(jar): jar for jar in sorted(repository.rglob("*.jar"))}
    return [
        f"{sha256} {found[sha256].stat().st_size}"
        f" {found[sha256].relative_to(repository).as_posix()}"
        for sha256 in sorted(used, key=found.__getitem__)
    ]


def digest(jar: Path) -> str:
    return hashlib.sha256(jar.read_bytes()).hexdigest()


if __name__ == "__main__":
    print("\n".join(pins(sys.argv[1])))
