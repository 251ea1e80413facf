"""Everything that is wrong with an input, told at once."""

from beliefgraph.errors import InputError

MAX_SHOWN = 1000
"""More than anyone mends by hand; a million bad rows must not fill the memory or the screen."""


def printable(message: str) -> str:
    """Spell out any lone surrogate that a message quotes from its input."""
    return message.encode(errors="backslashreplace").decode()


class Problems:
    """Collects messages, each of which names a place and a cause. True if it holds any."""

    def __init__(self) -> None:
        self.messages: list[str] = []
        self.count = 0

    def __bool__(self) -> bool:
        return self.count > 0

    def add(self, message: str) -> None:
        """Note one problem."""
        self.count += 1
        if self.count <= MAX_SHOWN:
            self.messages.append(printable(message))

    def raise_if_any(self) -> None:
        """Raise one `InputError` that lists the problems."""
        if self:
            rest = self.count - len(self.messages)
            more = [f"... and {rest:,} more."] if rest else []
            raise InputError(*self.messages, *more, "Nothing was stored.")
