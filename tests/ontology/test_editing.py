from concurrent.futures import ThreadPoolExecutor

import pytest

from beliefgraph.errors import ConflictError, InputError
from beliefgraph.ontology.edits import Annotate, Declare, Delete, Deprecate, Merge, Move, Rename


def test_edits_keep_the_graph_in_step_and_undo_gives_the_file_back(graph, deli, edges, tmp_path):
    first = deli.export("deli").text, edges()

    def edit(one):
        return deli.edit("deli", [one])

    edit(Declare(label="Goat cheese", parents=["Cheese"], synonyms=["Chèvre"]))
    assert deli.search("deli", "chèvre")[0].iri == "http://example.org/deli#GoatCheese"
    assert not deli.add("deli", "Ham DisjointWith Cheese").changed
    deli.add("deli", "Class: Toastie SubClassOf: Sandwich and has filling some Goat cheese")
    edit(Rename(term="Cheese", to="Dairy filling"))
    assert "#Cheese>" not in deli.export("deli", "nt").text
    assert (
        "Brie SubClassOf 'Dairy filling'  # rdfs:comment \"Says the menu\""
        in deli.usages("deli", "Dairy filling").axioms
    )
    edit(Move(term="Brie", to="Ham"))
    assert "Says the menu" not in deli.export("deli").text
    edit(Merge(term="Soup", into="Sandwich"))
    assert "Soup" in deli.show("deli", "Sandwich").synonyms
    assert "DisjointClasses: Sandwich, Filling" in deli.usages("deli", "Filling").axioms
    edit(Deprecate(term="Parisien", replaced_by="Toastie"))
    with pytest.raises(ConflictError, match="Sandwich SubClassOf 'has filling' some Ham"):
        edit(Delete(term="Ham"))
    edit(Delete(term="Ham", force=True))
    deli.remove(
        "deli", "Cheese sandwich EquivalentTo (has filling some Dairy filling) and Sandwich"
    )
    edited = edges()
    assert {("Brie", "Filling"), ("Toastie", "Sandwich"), ("Goat cheese", "Dairy filling")} < set(
        edited
    )
    assert "Class: Toastie" in deli.diff("deli", 1).added

    with pytest.raises(ConflictError, match="builds on version 2"):
        deli.undo("deli", 2)
    deli.export_file("deli", tmp_path / "edited.ttl")
    for _ in range(8):
        deli.undo("deli")
    assert (deli.export("deli").text, edges()) == first
    assert not deli.diff("deli", 1).changed
    deli.drop("deli")
    deli.import_file(tmp_path / "edited.ttl")
    assert edges() == edited


def test_unsafe_edits_are_refused(graph, deli, turtle):
    deli.import_file(
        turtle(
            "<x:menu> a owl:Ontology ; owl:imports <http://example.org/deli> ."
            " :Special rdfs:subClassOf :Soup .",
            "menu.ttl",
        )
    )
    graph.load_network(
        {"name": "n", "hypotheses": [{"id": "h", "statement": "It is brie.", "concepts": ["Brie"]}]}
    )
    for name, one, cause in (
        ("deli", Rename(term="Ham", to="cheese"), "use merge"),
        ("deli", Rename(term="Soup", to="Broth"), 'the ontology "menu"'),
        ("deli", Delete(term="Brie"), 'the hypothesis "h"'),
        ("deli", Move(term="Food", to="Brie"), "cycle"),
        ("deli", Merge(term="Ham", into="partOf"), "one kind"),
        ("deli", Declare(label="ham"), "there already"),
        ("menu", Delete(term="Ham"), 'imported ontology "deli"'),
    ):
        with pytest.raises(InputError, match=cause):
            deli.edit(name, [Declare(label="Kept out"), one])
    assert [each.version for each in deli.list()] == [1, 1]
    deli.edit("deli", [Rename(term="Brie", to="Brie de Meaux")])
    assert deli.hierarchy().find("Brie") == ["http://example.org/deli#BrieDeMeaux"]


def test_of_two_edits_from_one_version_the_second_is_told(deli):
    def define(author, term="Ham"):
        note = Annotate(term=term, property="definition", value=author, replace=True)
        try:
            return type(deli)(deli.db.acting(author)).edit("deli", [note], base=1).version
        except ConflictError as error:
            return str(error)

    with ThreadPoolExecutor() as pool:
        applied, told = sorted(pool.map(define, ["ann", "bob"]), key=str)
    winner = deli.history("deli")[0].author
    assert applied == 2
    assert told.startswith(f"{winner} changed the same term")
    assert deli.show("deli", "Ham").definition == winner
    assert define("cy", "Soup") == 3


def test_terms_come_from_a_spreadsheet_whole_or_not_at_all(deli, edges, tmp_path):
    file = tmp_path / "terms.csv"
    rows = (
        "Label;Parent;Synonyms;label@de;has filling;Kind\n"
        "Stilton;Blue cheese;King | Blue one;;;\nBlue cheese;Cheese;;Blauschimmelkäse;;\n"
        "Ploughman;Sandwich;;;Stilton;\ntea;Ploughman;;;;individual\n"
    )
    file.write_text(rows + "Edam;Chese;;;;\nGouda;;;;;klass\n", encoding="utf-8-sig")
    with pytest.raises(InputError) as refusal:
        deli.add_terms("deli", file)
    assert 'row 7: "klass"' in refusal.value.problems[0]
    assert (
        'row 6, column "Parent": No class "Chese" in "deli". Did you mean "Cheese"?'
        in refusal.value.problems[1]
    )
    file.write_text(rows, encoding="utf-8")
    done = deli.add_terms("deli", file)
    assert done.version == 2
    assert {"Ploughman SubClassOf 'has filling' some Stilton", "tea Type Ploughman"} < set(
        done.added
    )
    assert ("Stilton", "Blue cheese") in edges()
    assert deli.show("deli", "Blauschimmelkäse").label == "Blue cheese"
    assert not deli.add_terms("deli", file).changed


def test_a_skos_vocabulary_is_edited_as_one(graph, turtle, edges, tmp_path):
    o = graph.ontology
    o.import_file(
        turtle(
            ":A a skos:Concept ; skos:narrower :B . :B a skos:Concept ; skos:broader :A ."
            " :C a skos:Concept ."
        )
    )
    assert edges() == [("B", "A")]
    o.edit("deli", [Move(term="B", to="C"), Declare(label="D", kind="concept", parents=["B"])])
    assert edges() == [("B", "C"), ("D", "B")]
    (tmp_path / "more.csv").write_text("label,broader,Remarks\nF,E,New\nE,D,\n")
    assert 'F rdfs:comment "New"' in o.add_terms("deli", tmp_path / "more.csv").added
    assert edges()[2:] == [("E", "D"), ("F", "E")]
    assert "subClassOf" not in o.export("deli").text


def test_merging_into_an_ancestor_makes_no_cycle(deli, edges):
    deli.edit("deli", [Merge(term="Brie", into="Filling")])
    assert [edge for edge in edges() if edge[0] == "Filling"] == [("Filling", "Food")]


def test_lint_names_cycles_duplicates_and_missing_labels(deli):
    deli.add("deli", "Food SubClassOf Brie", 'Soup rdfs:label "ham"', "Soup SubClassOf <x:Wet>")
    found = {}
    for each in deli.lint("deli").findings:
        found.setdefault(each.rule, set()).update(iri.rpartition("#")[2] for iri in each.terms)
    assert found == {
        "cycle": {"Food", "Brie", "Cheese", "Filling"},
        "duplicate-label": {"Ham", "Soup"},
        "undeclared": {"x:Wet"},
        "missing-label": {"HamCheese", "grams", "lunch", "partOf", "supper"},
    }
