"""Email and mbox files. The sender is the source, and only the sender's own words are theirs."""

import re
from collections.abc import Iterator
from email import policy
from email.errors import MessageError
from email.message import EmailMessage
from email.parser import BytesParser
from email.utils import parseaddr
from io import TextIOWrapper
from mimetypes import guess_extension
from pathlib import Path
from typing import Any

from beliefgraph.errors import InputError, LimitError
from beliefgraph.formats.archives import OLE
from beliefgraph.formats.document import Attachment, Document, Skip
from beliefgraph.formats.markings import levels_in, marked
from beliefgraph.formats.pages import html_text
from beliefgraph.formats.replies import is_reply, split_message
from beliefgraph.formats.text import MAX_WHOLE_BYTES, open_bytes

MAX_FORWARDS = 20
"""How deep a message may lie within others."""
MAX_HEADER = 8000
"""Characters in a sender or a subject. The time to parse one grows with its square."""

_ENVELOPE = re.compile(rb"(?:\xef\xbb\xbf)?From \S+ .*\d:\d\d")
_ESCAPED = re.compile(rb">+From ")
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)*")


def read_mail(path: Path, name: str, skip: Skip) -> Iterator[Document | Attachment]:
    """Yield each message, each message that it forwards, and their attachments."""
    for where, data in _split(path, name):
        place = f"{name}, {where}" if where else name
        try:
            parts = _message(data, where)
        except InputError as error:
            if not where:
                raise InputError(f"{place}: {error}") from error
            # Nobody can mend one message of a mailbox, so it must not keep the rest out.
            skip(f"{place}: {error}")
            continue
        kept = [part for part in parts if isinstance(part, Attachment) or part.text.strip()]
        if not kept:
            skip(f"{place}: has no text but what it quotes.")
        yield from kept


def _message(data: bytes, where: str) -> list[Document | Attachment]:
    if data.startswith(OLE):
        raise InputError("is in Outlook's own format. Save it as .eml.")
    parser = BytesParser(policy=policy.default.clone(header_factory=_header))
    try:
        message = parser.parsebytes(data.lstrip(b"\xef\xbb\xbf\r\n"))
        if not any(header in message for header in ("From", "Subject", "Date")):
            raise InputError("is not an email: it has no From, Subject or Date.")
        return list(_parts(message, where, 0))
    # The parser lets these out on a malformed header.
    except (
        MessageError,
        RecursionError,
        ValueError,
        IndexError,
        AttributeError,
        OverflowError,
    ) as error:
        raise InputError("is damaged, or nested too deeply.") from error


def _header(name: str, value: str) -> Any:
    if len(value) > MAX_HEADER:
        raise LimitError(f"its {name} is over {MAX_HEADER:,} characters.")
    return policy.default.header_factory(name, value)


def _split(path: Path, name: str) -> Iterator[tuple[str, bytes]]:
    """Yield each message of an mbox, or the one message of any other file."""
    number, message = 0, bytearray()
    # Latin-1 keeps every byte, and a text stream knows all three kinds of line end.
    with open_bytes(path, name) as data, TextIOWrapper(data, "latin-1", newline="") as file:
        while line := file.readline(MAX_WHOLE_BYTES).encode("latin-1"):
            if (number or not message) and _ENVELOPE.match(line[:200]):
                if number:
                    yield f"message {number}", bytes(message)
                number, message = number + 1, bytearray()
            elif message or line.strip():
                message += line[1:] if number and _ESCAPED.match(line) else line
            if len(message) > MAX_WHOLE_BYTES:
                raise LimitError(f"{name}: a message is over {MAX_WHOLE_BYTES >> 20} MB.")
    yield f"message {number}" if number else "", bytes(message)


def _parts(message: Any, where: str, depth: int) -> Iterator[Document | Attachment]:
    if depth > MAX_FORWARDS:
        raise RecursionError
    body = message.get_body(("plain", "html"))
    text = _text(body)
    if not text.strip():
        body = message.get_body(("html",)) or body
        text = _text(body)
    subject = str(message["Subject"] or "")
    replying = is_reply(subject, "In-Reply-To" in message)
    own, forwarded = split_message(text, replying)
    attached = list(_attached(message, body))
    if not (text.strip() or attached or replying):
        own = subject
    handling = marked(levels_in(f"{subject}\n{text}"))
    sent = message["Date"]
    document = _sent_by(str(message["From"] or ""), own, subject, where)
    document.time = sent and (sent.datetime or str(sent))
    document.extras |= {"message_id": str(message["Message-ID"] or ""), **handling}
    yield document
    for number, (headers, words) in enumerate(forwarded, 1):
        inner = _within(where, f"forwarded message {number}")
        original = _sent_by(headers.get("from", ""), words, headers.get("subject"), inner)
        original.source = original.source or document.source
        original.time, original.saved = headers.get("date"), sent and sent.datetime
        original.extras |= {"forwarded_by": document.source, **handling}
        yield original
    for number, part in enumerate(attached, 1):
        if part.get_content_type() == "message/rfc822":
            inner = _within(where, f"attached message {number}")
            for found in _parts(part.get_payload(0), inner, depth + 1):
                if isinstance(found, Document):
                    levels = [*found.extras.get("markings", ()), *handling.get("markings", ())]
                    found.extras |= marked(levels)
                yield found
        else:
            ending = guess_extension(part.get_content_type()) or ""
            file_name = part.get_filename() or f"part-{number}{ending}"
            yield Attachment(file_name, part.get_payload(decode=True) or b"", document)


def _within(where: str, inner: str) -> str:
    return f"{where}, {inner}" if where else inner


def _sent_by(sender: str, text: str, subject: str | None, where: str) -> Document:
    """The address is the source: anybody can change the name that is shown beside it."""
    shown, address = parseaddr(sender)
    if not _ADDRESS.fullmatch(address):
        addresses = _ADDRESS.findall(sender[:1000])
        shown, address = ("", addresses[-1]) if addresses else (sender, "")
    source = address.lower() or shown or None
    return Document(text, where, title=subject, source=source, extras={"sender": shown})


def _attached(message: Any, body: EmailMessage | None) -> Iterator[Any]:
    """Yield every part but the body, its other forms, and the pictures that decorate it."""
    if message.get_content_maintype() != "multipart":
        if message is not body and not (message["Content-ID"] and _is_picture(message)):
            yield message
        return
    is_choice = message.get_content_subtype() == "alternative"
    for part in message.iter_parts():
        if not (is_choice and part.get_content_maintype() == "text"):
            yield from _attached(part, body)


def _is_picture(part: EmailMessage) -> bool:
    return part.get_content_maintype() == "image"


def _text(part: Any) -> str:
    if part is None:
        return ""
    data: bytes = part.get_payload(decode=True) or b""
    charset = part.get_content_charset("utf-8")
    try:
        # Much mail that says it is ASCII is UTF-8.
        text = data.decode("utf-8" if charset == "us-ascii" else charset, "replace")
    except LookupError:
        text = data.decode(errors="replace")
    text = text.replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        return html_text(text, mark_quotes=True)
    if str(part.get_param("format")).lower() == "flowed":
        space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        return re.sub(r"(?m)(?<!^--) \n(?=[^>\n])", space, re.sub(r"(?m)^(>.*) $", r"\1", text))
    return text
