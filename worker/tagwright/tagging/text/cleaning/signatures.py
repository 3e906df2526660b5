"""Where a message's signature begins, with or without the usual line of two dashes."""

import re

_MOST_LINES, _WIDEST = 16, 110
_MARGIN = " \t\r>"
# A mail address or a phone number. A search is far quicker where the pattern starts with one set of characters.
_CONTACT = re.compile(r"[@+\d](?:(?<=\w@)\w[\w-]*+\.\w|(?<=\d)\d\d[-) .]{1,2}\d{3}[- .]\d{4}|(?<=\+)\d[\d ()-]{8})")
_BORDER = re.compile(r"[-=*_~#+/\\](?:[-=*_~#+/\\]{11}|(?<=\A-)--?\Z)")
_MOST_PROSE = 3
_NAME = re.compile(r"(?P<dash>[-~_]++ ?)?(?:[^\W\d_][\w.'-]*+ ?){1,3}+")
_FAREWELL = re.compile(
    r"(?:(?:(?:best|kind|warm|many) )?(?:regards|wishes|thanks)(?: in advance)?|thank you|cheers|sincerely|best(?=,)|"
    r"yours \w+ly|cordialement|mit freundlichen grüßen|viele grüße|saludos|atenciosamente|met vriendelijke groet|"
    r"cordiali saluti|с уважением)(?:[,.!]++(?: [\w.-]++){0,2})?",
    re.IGNORECASE,
)


def signature_start(message: str, is_mail: bool) -> int:
    """An offset, which is the message's length if it has no signature.

    A last line that holds only a name counts where `is_mail`. Elsewhere it could be a heading or an item of a list.
    """
    start = _last_block(message, is_mail)
    # People often sign their name above the block that their mail program adds.
    if start < len(message.rstrip(_MARGIN + "\n")):
        return _last_block(message[:start], is_mail)
    return start


def _last_block(message: str, is_mail: bool) -> int:
    message = message.rstrip(_MARGIN + "\n")
    rows = message.rsplit("\n", _MOST_LINES)
    lines = [row.strip(_MARGIN) for row in rows]
    start = at = len(message)
    below = prose = 0
    signed = False
    for number in range(len(rows) - 1, 0, -1):
        line, after_gap = lines[number], not lines[number - 1]
        at -= len(rows[number]) + 1
        if not line:
            continue
        if len(line) > _WIDEST and not _is_farewell_above(lines, number):
            break
        below += 1
        is_prose = _is_prose(line)
        prose += is_prose
        if line == "--" or (prose < _MOST_PROSE and _FAREWELL.fullmatch(line)):
            return at
        if prose > _MOST_PROSE and "--" not in lines[1:number]:
            break
        signed = signed or (not is_prose and bool(_CONTACT.search(line)))
        name = _NAME.fullmatch(line) if below == 1 else None
        if name and (is_mail or (name["dash"] and " " not in name["dash"])):
            if (after_gap or name["dash"]) and (line.istitle() or " " not in line):
                start = at
        elif prose <= _MOST_PROSE and (
            (signed and after_gap and not is_prose and _can_open(line))
            or ((signed or is_mail) and _BORDER.search(line))
        ):
            start = at
            if _NAME.fullmatch(line):
                break
        if after_gap and is_prose and start != at and start < len(message):
            break
    return start


def _can_open(line: str) -> bool:
    """A signature starts with no heading or item of a list."""
    return not line.endswith(":") and line[:2] not in ("- ", "* ", "# ")


def _is_prose(line: str) -> bool:
    words = line.split()
    small = len([*filter(str.islower, [word for word in words if "@" not in word] if "@" in line else words)])
    return small >= 4 and 2 * small > len(words)


def _is_farewell_above(lines: list[str], number: int) -> bool:
    """A company's legal notice is one long line, under the signature."""
    return any(line == "--" or _FAREWELL.fullmatch(line) for line in lines[1:number])
