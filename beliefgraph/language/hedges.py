"""Words of estimative probability, and the probability that each stands for."""

from collections.abc import Mapping
from types import MappingProxyType

# The medians of Zoni Nation's survey of 46 people, "Perceptions of Probability".
_SURVEYED = {
    "almost certainly": 0.95,
    "highly likely": 0.9,
    "very good chance": 0.8,
    "probably": 0.75,
    "probable": 0.7,
    "likely": 0.7,
    "we believe": 0.7,
    "better than even": 0.6,
    "about even": 0.5,
    "probably not": 0.265,
    "we doubt": 0.25,
    "unlikely": 0.2,
    "improbable": 0.15,
    "little chance": 0.15,
    "chances are slight": 0.1,
    "highly unlikely": 0.05,
    "almost no chance": 0.02,
}

DEFAULT_HEDGES: Mapping[str, float] = MappingProxyType(_SURVEYED)
