"""A model's tool calls, made fit to run and to send back to any provider."""

import re
from itertools import count
from typing import Any, NoReturn

from subpoint.assistant.messages import Call, compact, well_formed
from subpoint.core.errors import InputError
from subpoint.core.wording import shortened
from subpoint.formats import shallow_json

_VALID_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")


def tidy(call: Call, used_ids: set[str]) -> dict[str, Any] | InputError:
    """Make a call valid for the history, and return its arguments or what is wrong with them."""
    if not _VALID_ID.fullmatch(call.id) or call.id in used_ids:
        call.id = next(i for n in count(len(used_ids)) if (i := f"call{n:05}") not in used_ids)
    used_ids.add(call.id)
    call.name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name.strip())[:64] or "unnamed"
    given, call.arguments = well_formed(call.arguments).strip() or "{}", "{}"
    try:
        arguments = shallow_json.loads(given, parse_constant=_refuse, parse_float=_finite)
        # Small models sometimes encode the object twice.
        if isinstance(arguments, str):
            arguments = shallow_json.loads(arguments, parse_constant=_refuse, parse_float=_finite)
    except ValueError as error:
        return InputError(f"The arguments are not valid JSON ({error}): {shortened(given, 200)}")
    if not isinstance(arguments, dict | None):
        return InputError(f"The arguments must be a JSON object, not {shortened(given, 200)}")
    call.arguments = well_formed(compact(arguments or {}))
    return dict(shallow_json.loads(call.arguments))


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is no number")


def _finite(text: str) -> float:
    return number if abs(number := float(text)) < float("inf") else _refuse(text)
