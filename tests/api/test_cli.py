import subprocess
import sys

import pytest
import typer

from beliefgraph.api.cli.main import app


def commands(group=None, path=()):
    group = group or typer.main.get_command(app)
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def test_every_command_takes_json_and_has_help():
    lacking = [
        name
        for name, c in commands()
        if not c.help or not any("--json" in p.opts for p in c.params)
    ]
    assert lacking == []


def test_every_command_is_in_the_manual(pytestconfig):
    pages = [pytestconfig.rootpath / "README.md", *(pytestconfig.rootpath / "docs").glob("*.md")]
    manual = "\n".join(page.read_text() for page in pages)
    assert [
        name
        for name, _ in commands()
        if f"`{name}" not in manual and f"beliefgraph {name}" not in manual
    ] == []


def test_help_imports_nothing_heavy():
    script = "import sys, beliefgraph.api.cli.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"neo4j", "numpy", "pydantic", "rich", "fastapi"} & set(loaded)


def test_judged_evidence_needs_no_model(harbour, tmp_path):
    (file := tmp_path / "rows.jsonl").write_text(
        '{"hypothesis": "strike", "belief": 0.6, "who": "Ada"}'
    )
    script = "import sys, beliefgraph; beliefgraph.BeliefGraph().ingest(sys.argv[1], 'harbour')"
    script += "; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script, file], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"torch", "onnxruntime", "sklearn"} & set(loaded)


def test_from_files_to_an_explanation(cli, tmp_path):
    (network := tmp_path / "n.yaml").write_text(
        "name: n\nhypotheses: [{id: a, statement: '[red]A\\x1b[2J'}]"
    )
    (rows := tmp_path / "rows.tsv").write_text(
        "id\thypothesis\tbelief\tsource\ttext\ne\ta\t0.8\twire\t[/b]\x1b[2J\n"
    )
    cli("network", "load", network)
    assert (
        cli("ingest", rows, "--network", "n", "--json").json.items()
        >= {"added": 1, "unchanged": 0, "replaced": 0}.items()
    )
    cli("source", "rate", "wire", "c")
    assert cli("--json", "assess", "n").json["hypotheses"][0]["belief"] == pytest.approx(0.48)
    [origin] = cli("explain", "n", "a", "--json").json["origins"]
    assert (origin["origin"], origin["effect"], origin["evidence"][0]["id"]) == (
        "e",
        pytest.approx(0.48),
        "e",
    )
    for command in (
        ["explain", "n", "a"],
        ["cypher", "MATCH (e:Evidence) RETURN e.text"],
        ["evidence", "show", "e"],
    ):
        shown = cli(*command).out
        assert "[/b]" in shown
        assert "\x1b" not in shown
    assert cli(
        "cypher", "RETURN $n + 1 AS n, $s AS s", "-p", "n=1", "-p", "s=a=b", "--json"
    ).json == [{"n": 2, "s": "a=b"}]
    cli("network", "export", "n", tmp_path / "out.json")
    assert "unchanged" in cli("network", "load", tmp_path / "out.json").out
    assert "--force" in cli("network", "export", "n", network, code=1).err
    cli("retract", "e")
    assert "UNKNOWN" in cli("assess", "n").out


@pytest.mark.parametrize(
    ("command", "says"),
    [
        (["assess", "harbor"], 'Did you mean "harbour"?'),
        (["assess", "harbour", "--as-of", "03/04/2024"], "day or the month"),
        (["explain", "harbour", "strik"], 'Did you mean "strike"?'),
        (["ingest", "absent.csv", "-n", "harbour"], "absent.csv"),
        (["network", "load", "absent.yaml"], "absent.yaml"),
        (["source", "rate", "wire", "1.5"], "from 0 to 1"),
        (["source", "rate", "\udcff", "1"], "Unicode"),
        (["link", "set", "harbour", "delay", "strike"], "cycle"),
        (["cypher", "MATCH"], "Invalid input"),
    ],
)
def test_a_fault_in_the_input_gets_a_message(harbour, cli, command, says):
    result = cli(*command, "--json", code=1)
    assert says in result.err
    assert not result.out


def test_check_exits_1_until_the_store_is_repaired(harbour, cli):
    cli("cypher", "--write", "MATCH (h:Hypothesis {id: 'delay'}) SET h.belief = 0.5")
    assert "delay" in cli("check", code=1).out
    cli("check", "--repair")
    assert "No differences" in cli("check").out


def test_ingest_tells_of_the_alerts_that_it_raises(cli, graph, tmp_path):
    watched = {"id": "fog", "statement": "There is fog.", "alerts": ["belief >= 0.5"]}
    graph.load_network({"name": "quay", "hypotheses": [watched]})
    (file := tmp_path / "a.csv").write_text("hypothesis,belief\nfog,0.8\n")
    assert 'Alert 1: "There is fog." has reached' in cli("ingest", file, "-n", "quay").out
    file.write_text("hypothesis,belief\nfog,0.1\n")
    assert "Alert" not in cli("ingest", file, "-n", "quay").out


def test_a_concept_that_no_ontology_has_is_warned_of(cli, graph, tmp_path):
    graph.ontology.create("port")
    graph.ontology.add("port", "Class: Crane")
    (file := tmp_path / "a.yaml").write_text(
        "name: quay\nhypotheses: [{id: a, statement: It broke., concepts: [Crane, Crain]}]"
    )
    [warning] = cli("network", "load", file).err.splitlines()
    assert '"Crain"' in warning and 'Did you mean "Crane"?' in warning
    assert graph.load_network({"name": "other"}).warnings == []


def test_the_driver_is_imported_without_pandas_which_can_still_be_had():
    script = """if True:
        import sys
        from beliefgraph.api.cli.main import _import_driver
        _import_driver()
        assert "neo4j" in sys.modules and "pandas" not in sys.modules
        import pandas"""
    subprocess.run([sys.executable, "-c", script], check=True)
