"""Which words of an email are its sender's own, which are quoted, and which are forwarded."""

import re

_REPLY = re.compile(r"\s*(\[[^]]*\]\s*)?(re|aw|sv|antw|res?|r)(\[\d+\])?\s*:", re.IGNORECASE)
_FORWARD = re.compile(r"\s*(\[[^]]*\]\s*)?(fwd?|wg|tr|rv|enc|doorst|i)\s*:", re.IGNORECASE)
"""How subjects begin, in English, German, French, Spanish, Portuguese, Dutch and Italian."""

_LABELS = {
    label: field
    for field, labels in {
        "from": "from|von|de|van|da",
        "date": "date|sent|gesendet|datum|envoyé|enviado|enviado el|fecha|verzonden|inviato|data",
        "subject": "subject|betreff|objet|asunto|assunto|onderwerp|oggetto",
        "to": "to|cc|bcc|reply-to|an|à|para|aan|a|importance|attachments",
    }.items()
    for label in labels.split("|")
}
_HEADER = re.compile(rf"\*?({'|'.join(_LABELS)})\s?:\*?\s*(.*)", re.IGNORECASE)
_FORWARD_RULE = re.compile(
    r"-+ ?(forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado).*"
    r"|begin forwarded message:",
    re.IGNORECASE,
)
_REPLY_RULE = re.compile(
    r"-{2,} ?(original message|ursprüngliche nachricht|message d'origine|mensaje original) ?-+",
    re.IGNORECASE,
)
_WROTE = re.compile(
    r"(?=.*(\d:\d\d|\d{4}|@))(on|am|le|el|op|il|em|\d).{5,250}"
    r"\b(wrote|schrieb|a écrit|escribió|schreef|ha scritto|escreveu)\b.{0,120}:",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-_=]{8,}")
_DEVICE = re.compile(r"sent from my [\w ]{1,30}\.?|get outlook for \w+", re.IGNORECASE)
_QUOTE = re.compile(r"(?m)^ ?> ?")

Forwarded = tuple[dict[str, str], str]
"""The `from`, `date` and `subject` of a forwarded message, and its sender's own words."""


def is_reply(subject: str, answers_another: bool = False) -> bool:
    """Say whether an earlier message in the text is quoted, rather than passed on."""
    return bool(_REPLY.match(subject) or (answers_another and not _FORWARD.match(subject)))


def split_message(text: str, replying: bool) -> tuple[str, list[Forwarded]]:
    """Return the sender's own words, and the messages that the text forwards.

    What a reply quotes is left out: it was said before, and by somebody else.
    """
    lines = text.split("\n")
    own, rest, is_forward = _own_words(lines, not replying)
    forwarded = []
    while rest and is_forward:
        if next((line for line in rest if line.strip()), "").startswith(">"):
            rest = _QUOTE.sub("", "\n".join(rest)).split("\n")
        headers, end = _headers(rest, 0)
        words, rest, is_forward = _own_words(rest[end:], not is_reply(headers.get("subject", "")))
        forwarded.append((headers, words))
        if not headers:
            break
    return own, forwarded


def _own_words(lines: list[str], is_forward: bool) -> tuple[str, list[str], bool]:
    """Return the words above the first earlier message, its lines, and whether it is forwarded."""
    own: list[str] = []
    signed = False
    at = 0
    while at < len(lines):
        line = lines[at].strip()
        # Apple Mail puts its rule inside the quotation.
        if _FORWARD_RULE.fullmatch(line) or (is_forward and _FORWARD_RULE.fullmatch(line[2:])):
            return _joined(own), lines[at + 1 :], True
        if _REPLY_RULE.fullmatch(line):
            return _joined(own), lines[at + 1 :], is_forward
        if _HEADER.match(line) and {"from", "date"} <= _headers(lines, at)[0].keys():
            return _joined(own), lines[at:], is_forward
        if length := _attribution(lines, at):
            if _is_quoted(lines, at + length):
                at += length
                continue
            if not is_forward:
                return _joined(own), [], False
        signed = signed or lines[at] == "-- "
        introduces = line.endswith(("wrote:", "writes:")) and _is_quoted(lines, at + 1)
        if not (signed or introduces or line.startswith(">") or _DEVICE.fullmatch(line)):
            own.append(lines[at].rstrip())
        at += 1
    return _joined(own), [], False


def _attribution(lines: list[str], at: int) -> int:
    """Return how many lines an "On Monday, Ann wrote:" takes here; it is often wrapped."""
    for length in (1, 2):
        joined = " ".join(line.strip() for line in lines[at : at + length])
        if len(joined) < 400 and joined.endswith(":") and _WROTE.fullmatch(joined):
            return 0 if length == 2 and _WROTE.fullmatch(lines[at + 1].strip()) else length
    return 0


def _is_quoted(lines: list[str], at: int) -> bool:
    return "".join(lines[at : at + 4]).lstrip().startswith(">")


def _headers(lines: list[str], start: int) -> tuple[dict[str, str], int]:
    """Return the header that a mail program wrote into the text, and where it ends."""
    headers: dict[str, str] = {}
    end, field = start, ""
    for at, line in enumerate(lines[start : start + 30], start):
        if header := _HEADER.match(line.strip()):
            field = _LABELS.get(header[1].lower(), "to")
            headers.setdefault(field, header[2].strip())
            end = at + 1
        elif line.strip() and not (field == "to" and at == end and "@" in line):
            break
        elif line.strip():
            end = at + 1
    return headers, end


def _joined(lines: list[str]) -> str:
    while lines and (not lines[-1] or _RULE.fullmatch(lines[-1])):
        lines.pop()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
