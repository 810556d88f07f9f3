"""Keeps the values that links read from the environment, such as passwords, out of all that is printed."""

import json
import logging
import os
import re
import shlex
from collections.abc import Iterable
from urllib.parse import quote, quote_plus
from xml.sax.saxutils import escape

MASK = "[secret]"

# pytest cuts the middle out of a long value. What is left on either side is masked from this length on.
_SHORTEST_PART = 3

_variables: set[str] = set()


def protect(variables: Iterable[str]) -> None:
    """Treats the values of these environment variables as secrets from now on."""
    was_idle = not _variables
    _variables.update(variables)
    if was_idle and _variables:
        _redact_logging()


def spellings() -> list[str]:
    """Each secret as it may be written in a message, a request or a command, the longest first."""
    found: set[str] = set()
    for secret in filter(None, map(os.environ.get, _variables)):
        raw = os.fsencode(secret)
        forms = {secret, shlex.quote(secret), quote(raw, safe=""), quote_plus(raw), repr(raw)[2:-1]}
        # Matching ignores case, but some letters change in length with it, and the escapes of others differ.
        forms |= {secret.upper(), secret.lower()}
        # A request that holds the secret may itself be shown as a string, and so is escaped twice.
        for _ in range(2):
            forms |= {escaped for form in forms for escaped in _escapes(form)}
        # A view hierarchy is XML, whose writers differ in the quotes that they escape.
        quotes: tuple[dict[str, str], ...] = ({}, {'"': "&quot;"}, {'"': "&quot;", "'": "&apos;"})
        found |= forms | {escape(secret, entities) for entities in quotes}
    return sorted(found, key=len, reverse=True)


def _escapes(text: str) -> list[str]:
    # With a double quote at its end, `repr` has to escape the single quotes too.
    literals = [repr(text), json.dumps(text), json.dumps(text, ensure_ascii=False)]
    return [repr(text + '"')[1:-2], *(literal[1:-1] for literal in literals)]


def redact(text: str) -> str:
    """The text with a mask in place of each secret, in any case."""
    if not (secrets := spellings()):
        return text
    pieces = re.sub("|".join(map(re.escape, [MASK, *secrets])), MASK, text, flags=re.IGNORECASE).split("...")
    for at in range(1, len(pieces)):
        for secret in secrets:
            for length in range(len(secret), _SHORTEST_PART - 1, -1):
                if pieces[at - 1][-length:].lower() == secret[:length].lower():
                    pieces[at - 1] = pieces[at - 1][:-length] + MASK
                if pieces[at][:length].lower() == secret[-length:].lower():
                    pieces[at] = MASK + pieces[at][length:]
    return "...".join(pieces)


def _redact_logging() -> None:
    """Drivers log the text that they type."""
    create = logging.getLogRecordFactory()

    def redacted(*args: object, **kwargs: object) -> logging.LogRecord:
        record = create(*args, **kwargs)
        try:
            message = record.getMessage()
        except (TypeError, ValueError):
            # The handler reports a message that does not fit its arguments.
            return record
        if (clean := redact(message)) != message:
            record.msg, record.args = clean, ()
        if record.exc_info:
            record.exc_text = redact(logging.Formatter().formatException(record.exc_info))
        return record

    logging.setLogRecordFactory(redacted)
