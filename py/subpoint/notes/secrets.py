"""Keys and passwords, which notes must never hold: they are sent to the model."""

import re

from subpoint.core.errors import InputError

_KNOWN_SHAPE = re.compile(
    r"\bsk-[\w-]{16,}|\bAKIA[A-Z0-9]{16}|\bgh[pousr]_\w{20,}|\bAIza[\w-]{30,}|\bxox[abp]-[\w-]{10,}"
    r"|\bhf_\w{30,}|\beyJ[\w-]{10,}\.[\w-]{10,}\.|-----BEGIN [A-Z ]*PRIVATE KEY|://[^\s/:@]+:[^\s/@]+@"
)
# The word must be what the sentence is about: a "token bucket" or a "password policy" is not.
_STATED = re.compile(
    r"(?<![a-z])(?:(?P<password>password|passwd|passphrase)"
    r"|(?:api|access|secret|private)[ _-]?key|secret(?! to\b)|token)"
    r"(?: (?:for|of|to|on|at|in) [^.\n:=]{1,40}?| \([^)\n]{1,40}\))?[\"'*]*"
    r"(?: is(?: now| still)?:?|:| ?=) *(?P<value>\S{4,})(?P<rest>.*)",
    re.IGNORECASE,
)
_QUANTITY = re.compile(r"\d[\d.,:-]*-?(?:[a-z/%°]{0,5}|(?:second|minute|month|character)s?)", re.I)
_DESCRIBING = re.compile(
    r"[a-z]+(?:ed|ing|ory|able)|strict|strong|weak|long|short|same|unknown|secret|private|wrong"
    r"|valid|invalid|optional|empty|blank|lost|known|kept|none|different|case-sensitive|elsewhere",
    re.IGNORECASE,
)
_KEY_BLOCK = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [^\n]*|\Z)", re.DOTALL)


def holds_secret(text: str, api_key: str = "") -> bool:
    if _KNOWN_SHAPE.search(text) or (len(api_key) >= 8 and api_key in text):
        return True
    return any(map(_gives_a_secret, _STATED.finditer(text)))


def _gives_a_secret(stated: re.Match[str]) -> bool:
    """Tell whether a phrase such as "the password is X" gives a secret, or only describes one."""
    value, is_last = stated["value"].strip(".,;\"'“”`*"), not stated["rest"].strip()
    if stated["password"] and is_last:
        return not _DESCRIBING.fullmatch(value)
    looks_random = re.search(r"[\d!@#$%_]", value) and re.search("[A-Za-z]", value)
    return bool(looks_random) and len(value) >= 6 and not _QUANTITY.fullmatch(value)


def without_secrets(text: str, api_key: str, kept: str = "") -> tuple[str, list[int]]:
    """Return the text without the lines that hold a secret, and their numbers.

    A line that `kept` has too is saved already, and stays.
    """
    lines, old = text.splitlines(keepends=True), set(kept.splitlines())
    in_a_key = {line for block in _KEY_BLOCK.findall(text) for line in block.splitlines() if line}
    numbers = [
        number
        for number, line in enumerate(text.splitlines(), 1)
        if line not in old
        and (holds_secret(line, api_key) or any(part in line for part in in_a_key))
    ]
    return "".join(line for number, line in enumerate(lines, 1) if number not in numbers), numbers


def refuse_secret(text: str, api_key: str) -> None:
    if holds_secret(text, api_key):
        raise InputError("That looks like a key or a password, and notes never hold those.")
