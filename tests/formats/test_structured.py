import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from beliefgraph.errors import InputError, LimitError
from beliefgraph.formats.structured import dump_yaml, load_structured, parse_structured


def test_yaml_leaves_text_as_text():
    found = parse_structured("[no, on, 010, 12:30, 2024-03-04, 1_000, true, ~, 7, 0.5]", "a.yaml")
    assert found == ["no", "on", "010", "12:30", "2024-03-04", "1_000", True, None, 7, 0.5]
    assert str(parse_structured("id: 1.10", "a.yaml")["id"]) == "1.10"


def test_anchors_and_merges():
    found = parse_structured("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "a.yaml")
    assert found["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.yaml", "a: 1\na: 2", 'a.yaml, line 2: the key "a" is given twice.'),
        ("a.yaml", "a: b: c", "in quotes"),
        ("a.yaml", "a:\n\t- b", "not tabs"),
        ("a.yaml", "a: !!python/name:os.getcwd ''", "is not read"),
        ("a.yaml", "a: &a [*a]", "names no finished anchor"),
        ("a.yaml", "a: 1\n---\nb: 2", "a second document"),
        ("a.yaml", "a: \0", "control characters"),
        ("a.json", '{"a": 1,\n"a": 2}', 'a.json, line 2: the key "a" is given twice.'),
        ("a.json", '{"a": 1}\n\nx', "a.json, line 3: is not valid JSON"),
        ("a.json", "", "a.json, line 1: is not valid JSON"),
    ],
)
def test_a_fault_is_named(name, text, problem):
    with pytest.raises(InputError, match=problem):
        parse_structured(text, name)


def test_limits():
    doubling = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    for name, text in [
        ("a.yaml", "a0: &a0 x\n" + doubling),
        ("a.yaml", "a: " + "[" * 100),
        ("a.json", "[" * 65 + "]" * 65),
        ("a.json", "9" * 10_000),
    ]:
        with pytest.raises(LimitError):
            parse_structured(text, name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / "a.yaml").write_bytes("name: |\r\n  café\r\n".encode(encoding))
    assert load_structured(tmp_path / "a.yaml") == {"name": "café\n"}


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.yaml: cannot be read"):
        load_structured(tmp_path / "a.yaml")


TEXT = st.text() | st.sampled_from(["no", "1.10", "1e3", "null", "<<", "010", "2024-03-04", "="])
SCALARS = TEXT | st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats(-1e30, 1e30)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.dictionaries(TEXT, SCALARS | st.lists(SCALARS, max_size=3), max_size=4))
def test_what_is_dumped_is_read_back_by_any_reader(value):
    text = dump_yaml(value)
    assert parse_structured(text, "a.yaml") == value == yaml.safe_load(text)
