"""The kinds of node that the store holds. Constraints and indexes follow from this list."""

import hashlib
from dataclasses import dataclass


@dataclass(frozen=True)
class NodeKind:
    """A label, the properties that together are its key, and those that are searched."""

    label: str
    meaning: str
    key: tuple[str, ...] = ()
    indexed: tuple[str, ...] = ()
    full_text: tuple[tuple[str, str], ...] = ()
    """Each a property and the Lucene analyser that splits it."""

    def statements(self) -> list[str]:
        """Return the schema statements. Each is safe to run again."""
        node = f"FOR (n:{self.label})"
        key = ", ".join(f"n.{name}" for name in self.key)
        unique = f"CONSTRAINT {index_name(self.label, 'key')} IF NOT EXISTS {node}"
        return [
            *([f"CREATE {unique} REQUIRE ({key}) IS UNIQUE"] if self.key else []),
            *(
                f"CREATE INDEX {index_name(self.label, name)} IF NOT EXISTS {node} ON (n.{name})"
                for name in self.indexed
            ),
            *(
                f"CREATE FULLTEXT INDEX {index_name(self.label, name)} IF NOT EXISTS {node}"
                f" ON EACH [n.{name}] OPTIONS {{indexConfig: {{`fulltext.analyzer`:"
                f" '{analyser}'}}}}"
                for name, analyser in self.full_text
            ),
        ]


def index_name(label: str, name: str) -> str:
    """Return the name of the index on one property."""
    return f"beliefgraph_{label.lower()}_{name}"


MARKER = NodeKind(
    "BeliefGraphStore", "The store's format, its settings and its write lock", ("id",)
)

KINDS = (
    MARKER,
    NodeKind("Network", "A named set of hypotheses and links", ("name",)),
    NodeKind("NetworkVersion", "A network as it once stood", ("network", "version")),
    NodeKind("DeletedNetwork", "A deleted network whose evidence is still being removed"),
    NodeKind(
        "Hypothesis",
        "A statement that may be true",
        ("network", "id"),
        ("network", "due_at", "half_life_seconds"),
    ),
    NodeKind("RetiredHypothesis", "A removed hypothesis, with its evidence", (), ("network",)),
    NodeKind(
        "Evidence",
        "A judgement, a sentence of a report, or answers to the six questions",
        ("id",),
        ("copy_group",),
        (("text", "english"), ("sketch", "whitespace")),
    ),
    NodeKind("Retracted", "Evidence that no longer counts", ("id",)),
    NodeKind(
        "Report",
        "A text as it arrived",
        ("id",),
        ("copy_group", "ingested_at"),
        (("sketch", "whitespace"),),
    ),
    NodeKind("UnsplitReport", "A report whose sentences are not all stored yet"),
    NodeKind("Source", "Who supplied evidence, and how reliable they are", ("id",)),
    NodeKind("Entity", "An answer to one of the six questions", ("key",)),
    NodeKind("UnlinkedEntity", "An entity that waits to be linked to a concept by meaning"),
    NodeKind("EntityAlias", "A name that an analyst has merged into an entity", ("key",)),
    NodeKind(
        "Speaker", "Someone whom claims come from, and the origin that they count as", ("key",)
    ),
    NodeKind("OriginAlias", "An origin that an analyst has merged into another", ("name",)),
    NodeKind("Correction", "An analyst's own reading of a sentence", (), ("network",)),
    NodeKind("Embedding", "The meaning of a piece of evidence, as one model's vector"),
    NodeKind("StatementVectors", "The meanings of a network's own texts", ("network",)),
    NodeKind("Change", "Who changed what, when, and what it replaced", ("number",), ("subject",)),
    NodeKind("Alert", "Something that an analyst should be told", ("number",), ("open", "network")),
    NodeKind("AlertChannel", "How far alerts have been delivered to one receiver", ("name",)),
    NodeKind("Watch", "A folder or a feed that is read as it grows", ("name",)),
    NodeKind("Receipt", "A message or a file that has been taken in", ("key",), ("watch", "time")),
    NodeKind("Job", "A reading that runs in the background", ("id",)),
    NodeKind("StoredOntology", "A named set of triples", ("name",)),
    NodeKind("OntologyVersion", "What one edit of an ontology changed", ("ontology", "version")),
    NodeKind("OntologyDraft", "Terms that are still being stored, or being removed"),
    NodeKind(
        "OntologyTerm",
        "The triples that one ontology has about one IRI",
        (),
        ("node", "edition"),
        (("keys", "whitespace"),),
    ),
    NodeKind("Concept", "A class or SKOS concept of any ontology", ("iri",)),
    NodeKind("Individual", "A named individual of any ontology", ("iri",)),
    NodeKind("SharedLabel", "A label from whose nodes other sites may learn rules", ("label",)),
    NodeKind("ImportedGraph", "A graph that was imported to be mined", ("name",)),
    NodeKind("GraphVertex", "A vertex of an imported graph", ("graph", "number")),
    NodeKind("Mining", "One search for patterns", ("name",)),
    NodeKind("MiningDraft", "A graph or a mining that is still being stored, or being removed"),
    NodeKind("Pattern", "Something that recurs, linked to its instances"),
    NodeKind("PatternDraft", "A pattern that is still being stored, or being removed"),
    NodeKind("Proposal", "A hypothesis or a link that waits for an analyst", ("network", "id")),
    NodeKind("CaseSet", "A named table of cases, or a query that selects them", ("name",)),
    NodeKind("CaseSetDraft", "A case set that is still being stored, or being removed"),
    NodeKind("Case", "A past case, with one property for each column"),
    NodeKind("CaseModel", "What was learnt from a case set, as data", ("name",)),
    NodeKind("Ranking", "Options in order, with the question and what it rested on", ("name",)),
    NodeKind("SignalClassifier", "Evolved features of time series, with weights", ("name",)),
    NodeKind("CourseOfAction", "A plan for a situation, and its outcome", ("network", "name")),
    NodeKind("StoredPlan", "One version of a schedule or of routes", ("name", "version")),
    NodeKind("PlanProgress", "A report on how a plan is getting on"),
    NodeKind("RuleSet", "Rules as text, and the facts that they have been told", ("name",)),
    NodeKind("RuleRun", "The rules, facts and beliefs of a rule set's last run"),
    NodeKind("Conclusion", "What a rule set concludes, and what that rests on"),
    NodeKind("AccessToken", "The hash of a token for the HTTP API", ("name",), ("hash",)),
)

_RELATIONSHIP_INDEXES = [
    "CREATE INDEX beliefgraph_bears_on_voice IF NOT EXISTS FOR ()-[b:BEARS_ON]-() ON (b.voice)",
    "CREATE INDEX beliefgraph_bears_on_doubt IF NOT EXISTS FOR ()-[b:BEARS_ON]-() ON (b.doubt)",
    "CREATE INDEX beliefgraph_in_network_read_at IF NOT EXISTS FOR ()-[m:IN_NETWORK]-()"
    " ON (m.network, m.read_at)",
]

LABELS = tuple(kind.label for kind in KINDS)
STATEMENTS = (*(s for kind in KINDS for s in kind.statements()), *_RELATIONSHIP_INDEXES)
FINGERPRINT = hashlib.sha256("\n".join(STATEMENTS).encode()).hexdigest()[:16]
"""Stored on the marker, so that one read tells whether any index is lacking."""
