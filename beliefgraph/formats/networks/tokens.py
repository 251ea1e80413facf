"""Splits the C-like languages (BIF, Hugin NET and DOT) into words, strings and marks."""

import re
from typing import NamedTuple

from beliefgraph.errors import InputError

STRING = r'(?P<string>"(?:[^"\\]|\\.)*+")'
C_COMMENT = r"//[^\n]*|/\*.*?\*/"


def grammar(ignored: str, word: str, marks: str) -> re.Pattern[str]:
    """Return the pattern of one token. Anything that it does not describe is a stray."""
    return re.compile(
        rf"(?P<gap>\s+|{ignored})|{STRING}|(?P<stray>\"|/\*)|(?P<mark>{marks})|(?P<word>{word})|.",
        re.DOTALL,
    )


class Token(NamedTuple):
    """`kind` is "word", "string", "mark" or "end". A string's text is without its quotes."""

    kind: str
    text: str
    start: int


class Tokens:
    """A cursor in a text, at the token `next`."""

    def __init__(self, text: str, name: str, pattern: re.Pattern[str]) -> None:
        self.text, self._name, self._pattern = text, name, pattern
        self.resume(0)

    def resume(self, position: int) -> None:
        """Go on from a place in the text."""
        while found := self._pattern.match(self.text, position):
            position = self._end = found.end()
            if (kind := found.lastgroup) != "gap":
                text = found[0][1:-1] if kind == "string" else found[0]
                self.next = Token(kind or "mark", text, found.start())
                if kind == "stray":
                    raise self.fault(
                        f"{'a comment' if text == '/*' else 'a quotation'} is not closed"
                    )
                return
        self.next = Token("end", "", position)

    def take(self) -> Token:
        """Return the next token, and move on."""
        token = self.next
        if token.kind == "end":
            raise self.fault("the file ends too soon")
        self.resume(self._end)
        return token

    def at(self, *wanted: str) -> bool:
        """Tell whether one of these marks or keywords is next, in any letter case."""
        return self.next.kind != "string" and self.next.text.lower() in wanted

    def skip(self, *wanted: str) -> bool:
        """Take the next token if it is one of these."""
        return self.at(*wanted) and bool(self.take())

    def expect(self, wanted: str) -> None:
        """Take a mark or a keyword that must be next."""
        if not self.skip(wanted):
            raise self.unexpected(f'"{wanted}"')

    def name(self) -> str:
        """Take a word or a string."""
        if self.next.kind not in ("word", "string"):
            raise self.unexpected("a name")
        return self.take().text

    def until(self, end: str) -> list[str]:
        """Take all up to a mark and the mark, and return the words and strings."""
        found = []
        while not self.skip(end):
            if (token := self.take()).kind != "mark":
                found.append(token.text)
        return found

    def place(self, start: int | None = None) -> str:
        """Name the file and the line of a position, or of the next token."""
        line = self.text.count("\n", 0, self.next.start if start is None else start) + 1
        return f"{self._name}, line {line}"

    def fault(self, cause: str, start: int | None = None) -> InputError:
        """Return an error that names the line."""
        return InputError(f"{self.place(start)}: {cause}.")

    def unexpected(self, wanted: str) -> InputError:
        """Return the error for a next token that is not the one wanted."""
        found = "the end of the file" if self.next.kind == "end" else f'"{self.next.text[:40]}"'
        return self.fault(f"{wanted} should come here, not {found}")
