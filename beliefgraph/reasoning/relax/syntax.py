"""Cypher text as nested tokens that know their place in it.

A query is only ever edited by offset. Printing a parse tree would lose the user's layout and
comments, and risk changing the meaning.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from beliefgraph.errors import InputError, LimitError

MAX_DEPTH = 50

_TOKEN = re.compile(
    r"""(?P<blank>\s+|//[^\r\n]*|/\*.*?\*/)"""
    r"""|(?P<string>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
    r"""|(?P<parameter>\$(?:\w+|`(?:[^`]|``)*+`))"""
    r"""|(?P<number>(?:\d[\d_]*\.\d+|(?<![.\w])\.\d+|\d+(?=e))(?:e[+-]?\d+)?|\d\w*)"""
    r"""|(?P<name>\w+|`(?:[^`]|``)*+`)"""
    r"""|(?P<sign><=|>=|<>|!=|=~|\.\.|::|\S)""",
    re.DOTALL | re.IGNORECASE,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
CLAUSES = frozenset(
    {"MATCH", "OPTIONAL MATCH", "WITH", "UNWIND", "CALL", "OPTIONAL CALL", "RETURN", "FINISH"}
)
UNIONS = frozenset({"UNION", "UNION ALL", "UNION DISTINCT"})
_CLAUSE_LIKE = ("call", "use")
"""Variables that would read as the start of a clause when another word follows."""
_POSTFIX = frozenset({"IS NULL", "IS NOT NULL", "END", "FINISH"})
_KEYWORDS = (
    CLAUSES
    | UNIONS
    | _POSTFIX
    | {"WHERE", "ORDER BY", "SKIP", "OFFSET", "LIMIT", "YIELD", "USING", "AS", "IS", "IN"}
    | {"AND", "OR", "XOR", "STARTS WITH", "ENDS WITH", "CONTAINS", "WHEN", "THEN", "ELSE"}
)
# Cypher reads these escapes before anything else, so they can end a string or a comment.
_SYNTAX_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*\\u00(?:2[27]|5c|60)", re.IGNORECASE)


class Span(NamedTuple):
    """A stretch of the query's text."""

    start: int
    end: int


class Edit(NamedTuple):
    """New text for a stretch of the query."""

    start: int
    end: int
    text: str = ""


@dataclass
class Token:
    """A word, a literal, a sign, or a pair of brackets with all that is inside."""

    kind: str
    """`name`, `string`, `number`, `parameter`, or else the sign, bracket or keyword itself."""
    text: str
    start: int
    end: int
    inside: list["Token"] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The name without its backticks."""
        return unquoted(self.text)


Tokens = Sequence[Token]


def unquoted(name: str) -> str:
    """Return a name without its backticks."""
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def quoted(name: str) -> str:
    """Return a name as Cypher reads it."""
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) and name not in _CLAUSE_LIKE:
        return name
    return "`" + name.replace("`", "``").replace("\\u", "\\u005Cu") + "`"


def span_of(tokens: Tokens) -> Span:
    """Return the stretch from the first token to the last."""
    return Span(tokens[0].start, tokens[-1].end)


def split(tokens: Tokens, separators: Collection[str]) -> list[Tokens]:
    """Return the runs of tokens between separators."""
    cuts = [-1, *(at for at, token in enumerate(tokens) if token.kind in separators), len(tokens)]
    return [tokens[a + 1 : b] for a, b in pairwise(cuts)]


def sections(tokens: Tokens, openers: Collection[str]) -> list[Tokens]:
    """Return runs of tokens, each of which but the first starts with an opener."""
    cuts = [0, *(at for at, token in enumerate(tokens) if at and token.kind in openers)]
    return [tokens[a:b] for a, b in zip(cuts, [*cuts[1:], len(tokens)], strict=True)]


def sequences(tokens: Tokens) -> Iterator[Tokens]:
    """Yield the tokens, and the contents of every bracket among them."""
    yield tokens
    for token in tokens:
        if token.inside:
            yield from sequences(token.inside)


def mentions(tokens: Tokens) -> Iterator[Token]:
    """Yield the names that may be variables: not properties, labels, keys or functions."""
    yield from _mentions(tokens, "")


def _mentions(tokens: Tokens, bracket: str) -> Iterator[Token]:
    is_map = bracket == "{" and not any(token.kind in CLAUSES for token in tokens)
    for at, token in enumerate(tokens):
        before = tokens[at - 1].kind if at else ","
        after = tokens[at + 1].kind if at + 1 < len(tokens) else ""
        is_key = is_map and before == "," and after == ":"
        is_label = before == ":" and not is_map
        if token.kind == "name" and not (before == "." or after == "(" or is_key or is_label):
            yield token
        yield from _mentions(token.inside, token.kind)


def apply(text: str, edits: Iterable[Edit], span: Span | None = None) -> str:
    """Return a stretch of text with its edits made. An edit inside another is left out."""
    at, end = span or (0, len(text))
    parts = []
    for edit in sorted(set(edits), key=lambda e: (e.start, e.end > e.start, -e.end, e.text)):
        if at <= edit.start and edit.end <= end:
            parts += [text[at : edit.start], edit.text]
            at = edit.end
    return "".join([*parts, text[at:end]])


def tokenize(text: str) -> list[Token]:
    """Return the tokens of a query that Neo4j has already accepted."""
    stack = [Token("", "", 0, 0)]
    for found in _TOKEN.finditer(text):
        kind, word = str(found.lastgroup), found[0]
        if word == "\\" or _SYNTAX_ESCAPE.search(word) or (kind == "blank" and "\\u" in word):
            raise InputError(
                f"Character {found.start() + 1} of the query: a \\u escape that stands for Cypher's"
                " own syntax cannot be edited safely. Type the character itself."
            )
        if word in _CLOSERS:
            stack.append(Token(word, word, *found.span()))
            if len(stack) > MAX_DEPTH:
                raise LimitError(f"The query's brackets nest over {MAX_DEPTH} deep.")
        elif word == _CLOSERS.get(stack[-1].kind):
            group = stack.pop()
            group.end, group.inside = found.end(), _with_keywords(group.inside, group.kind == "{")
            stack[-1].inside.append(group)
        elif kind != "blank":
            stack[-1].inside.append(Token(word if kind == "sign" else kind, word, *found.span()))
    return _with_keywords([token for token in stack[0].inside if token.kind != ";"], True)


def _with_keywords(tokens: list[Token], may_be_query: bool) -> list[Token]:
    """Mark the keywords. Cypher reserves none: a word is one only where no operand is due."""
    marked: list[Token] = []
    cases: list[int] = []
    operand_due, last_keyword, at = True, "UNION" if may_be_query else "", 0
    while at < len(tokens):
        token = tokens[at]
        before = marked[-1].kind if marked else last_keyword
        keyword = _keyword(tokens, at, operand_due, before) if token.kind == "name" else ""
        at += keyword.count(" ") + 1
        if keyword:
            token = Token(keyword, keyword, token.start, tokens[at - 1].end)
            operand_due, last_keyword = keyword not in _POSTFIX, keyword
        elif token.kind in ("*", "+") and (operand_due or last_keyword.endswith("MATCH")):
            operand_due = False
        else:
            operand_due = token.kind not in ("name", "string", "number", "parameter", *_CLOSERS)
        marked.append(token)
        if keyword == "CASE":
            cases.append(len(marked) - 1)
        elif keyword == "END" and cases:
            first = cases.pop()
            marked[first:] = [Token("case", "", marked[first].start, token.end, marked[first:])]
    return marked


def _keyword(tokens: Tokens, at: int, operand_due: bool, before: str) -> str:
    words = [token.text.upper() for token in tokens[at : at + 3]]
    phrases = (" ".join(words[:length]) for length in (3, 2, 1))
    keyword = next((phrase for phrase in phrases if phrase in _KEYWORDS), "")
    if not operand_due:
        return keyword
    after = words[1] if len(words) > 1 else ","
    if (before, keyword) == ("", "WHERE") and after not in (":", ",", "{"):
        return keyword
    if before in (".", ":", "|", "&", "!", "AS") or after in (".", ":", ",", "=", "<", ">"):
        return ""
    if (before in UNIONS and keyword in CLAUSES) or (before, keyword) == ("CASE", "WHEN"):
        return keyword
    if words[0] == "CASE" and any(token.text.upper() == "WHEN" for token in tokens[at:]):
        return "CASE"
    return words[0] if words[0] in ("NOT", "DISTINCT") else ""
