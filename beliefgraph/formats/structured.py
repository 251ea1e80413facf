"""YAML and JSON, read so that the user's text is never changed.

YAML 1.1 reads `no` as false, `010` as 8 and `12:30` as 750. Here only `true`, `false`, `null` and
decimal numbers have a type; everything else, dates and every key included, is text.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import yaml

from beliefgraph.errors import InputError, LimitError
from beliefgraph.formats.text import read_text

MAX_DEPTH = 64
"""Far deeper than any file that a person writes, and far short of Python's stack."""
MAX_ALIASED = 2_000_000
"""How many values and characters a file's aliases may repeat, in all."""

_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep."
_WORDS = {
    spelling: value
    for word, value in (("true", True), ("false", False), ("null", None), ("~", None), ("", None))
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,30}")
_DECIMAL = re.compile(r"[-+]?((0|[1-9][0-9]*)?\.[0-9]+([eE][-+]?[0-9]+)?|[1-9][eE][-+]?[0-9]{1,2})")
_JSON_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*:)?|[][{}]')


class WrittenNumber(float):
    """A number that prints as it was written, so that the id `1.10` does not become `1.1`."""

    written: str

    def __new__(cls, written: str) -> Self:
        number = super().__new__(cls, written)
        number.written = str(written)
        return number

    def __str__(self) -> str:
        return self.written


def load_structured(path: str | Path) -> Any:
    """Return the value in a YAML or JSON file."""
    return parse_structured(read_text(Path(path), str(path)), str(path))


def parse_structured(text: str, name: str) -> Any:
    """Return the value in YAML or JSON text. `name` stands for the text in messages."""
    text = text.removeprefix("\ufeff")
    if name.lower().endswith(".json"):
        return parse_json(text, name)
    if text.lstrip().startswith(("{", "[")):
        # JSON is nearly YAML, but YAML refuses its escaped surrogate pairs and its long keys.
        try:
            return parse_json(text, name)
        except InputError:
            pass
    return _parse_yaml(text, name)


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    """Return the value in JSON text that starts on `first_line` of the file `name`."""
    value, end = parse_json_at(text, len(text) - len(text.lstrip()), name, first_line)
    if end < len(text) and (rest := text[end:].lstrip()):
        line = first_line + text.count("\n", 0, len(text) - len(rest))
        raise InputError(f"{name}, line {line}: is not valid JSON: more follows the value.")
    return value


def parse_json_at(text: str, start: int, name: str, first_line: int = 1) -> tuple[Any, int]:
    """Return the JSON value that begins at the offset `start`, and the offset of its end."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"{name}, line {line}: is not valid JSON: {error.msg} (column {error.colno})."
        ) from error
    except (_RepeatedKeyError, RecursionError):
        _refuse_json_structure(text, start, name, first_line)
        raise
    except ValueError as error:
        line = first_line + text.count("\n", 0, start)
        raise LimitError(f"{name}, line {line}: a number has too many digits.") from error
    if end - start > 2 * MAX_DEPTH:
        brackets = text.count("[", start, end) + text.count("{", start, end)
        if brackets > MAX_DEPTH and is_too_deep(value):
            _refuse_json_structure(text, start, name, first_line)
    return value, end


def is_too_deep(value: Any) -> bool:
    """Say whether lists and objects are nested more than `MAX_DEPTH` deep."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nests = [item for item in level if isinstance(item, dict | list)]
        if not nests:
            return False
        level = [v for nest in nests for v in (nest.values() if isinstance(nest, dict) else nest)]
    return True


def dump_yaml(value: Any) -> str:
    """Return YAML that this module and any YAML 1.1 reader both read back as `value`."""
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


class _RepeatedKeyError(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        raise _RepeatedKeyError
    return value


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def _refuse_json_structure(text: str, start: int, name: str, first_line: int) -> None:
    """Find the line of a repeated key or of too deep a nest, which the decoder does not give."""

    def place(token: re.Match[str]) -> str:
        return f"{name}, line {first_line + text.count(chr(10), 0, token.start())}"

    nests: list[Counter[str]] = []
    for token in _JSON_STRING_OR_BRACKET.finditer(text, start):
        if token[0] in "[{":
            nests.append(Counter())
            if len(nests) > MAX_DEPTH:
                raise LimitError(f"{place(token)}: {_TOO_DEEP}")
        elif token[0] in "]}":
            nests.pop()
        elif token[1]:
            key = json.loads(text[token.start() : token.start(1)])
            nests[-1][key] += 1
            if nests[-1][key] > 1:
                raise InputError(f'{place(token)}: the key "{key}" is given twice.')


def _parse_yaml(text: str, name: str) -> Any:
    try:
        return _YamlReader(text, name).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line = mark.line + 1 if mark else 1
        cause = " ".join(filter(None, (error.problem, error.context)))
        if error.context_mark and error.context_mark.line + 1 != line:
            cause += f" that starts on line {error.context_mark.line + 1}"
        hint = ""
        if "mapping values" in cause:
            hint = ' Put text that holds ": " in quotes.'
        elif "\t" in text.split("\n")[min(line - 1, text.count("\n"))]:
            hint = " Indent with spaces, not tabs."
        raise InputError(f"{name}, line {line}: is not valid YAML: {cause}.{hint}") from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(f"{name}: is not YAML or JSON: it holds control characters.") from error


class _YamlReader:
    """Builds values from the parser's events, so that a limit stops the parser at once."""

    def __init__(self, text: str, name: str) -> None:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        self._events: Iterator[Any] = iter(yaml.parse(text, Loader=loader))
        self._name = name
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0
        self._aliased = 0

    def document(self) -> Any:
        found = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(next(self._events), 1)
                if found is None:
                    found = value
                elif value is not None:
                    raise InputError(f"{self._place(event)}: a second document starts here.")
        if self._aliased and is_too_deep(found):
            raise LimitError(f"{self._name}: {_TOO_DEEP}")
        return found

    def _place(self, event: Any) -> str:
        return f"{self._name}, line {event.start_mark.line + 1}"

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if event.tag and not re.fullmatch(r"!|.*:(str|int|float|bool|null|map|seq)", event.tag):
            raise InputError(
                f"{self._place(event)}: the tag {event.tag} is not read. Put the text in quotes."
            )
        before = self._size
        self._size += 1
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value)
            is_text = event.style or (event.tag or "").endswith("str")
            value = event.value if is_text else _plain_scalar(event.value)
        elif depth > MAX_DEPTH:
            raise LimitError(f"{self._place(event)}: {_TOO_DEEP}")
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1) for item in self._members()]
        else:
            value = self._mapping(depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - before)
        return value

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise InputError(
                f"{self._place(event)}: the alias *{event.anchor} names no finished anchor."
                " Put text that starts with * in quotes."
            )
        value, size = self._anchors[event.anchor]
        self._size += size
        self._aliased += size
        if self._aliased > MAX_ALIASED:
            raise LimitError(
                f"{self._place(event)}: aliases repeat more than {MAX_ALIASED:,} characters."
            )
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key in self._members():
            if not isinstance(key, yaml.ScalarEvent):
                raise InputError(f"{self._place(key)}: a key must be plain text.")
            value = self._value(next(self._events), depth + 1)
            if key.value == "<<" and not key.style:
                for defaults in value if isinstance(value, list) else [value]:
                    if not isinstance(defaults, dict):
                        raise InputError(f"{self._place(key)}: << takes a mapping.")
                    merged = defaults | merged
            elif key.value in mapping:
                raise InputError(f'{self._place(key)}: the key "{key.value}" is given twice.')
            else:
                self._size += len(key.value)
                mapping[key.value] = value
        return merged | mapping


def _plain_scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text):
        return float(text) if repr(float(text)) == text else WrittenNumber(text)
    return text


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # PyYAML writes these line breaks bare, and a reader then folds them into spaces.
        quoted = not isinstance(_plain_scalar(text), str) or re.search("[\x85\u2028\u2029]", text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if quoted else None)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(WrittenNumber, lambda dumper, number: dumper.represent_float(number))
