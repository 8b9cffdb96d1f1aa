"""The one way in for everything stored or exported: migrate, then validate."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import ValidationError

from subpoint.core.errors import DamagedError
from subpoint.core.limits import FILE_BYTES
from subpoint.core.refusals import explain
from subpoint.core.values import Frozen
from subpoint.core.wording import shortened
from subpoint.formats import shallow_json
from subpoint.formats.text import tidied

Migration = Callable[[dict[str, Any]], dict[str, Any]]

MIGRATIONS: dict[tuple[str, int], Migration] = {}
"""These are the functions that lift a record to its next version, by format and version."""

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]|[\ud800-\udfff]")


class Record(Frozen):
    """Anything stored. Subclasses give `format` a default, and raise `version` on a change."""

    format: str
    version: int = 1


R = TypeVar("R", bound=Record)


def fields_added(record: dict[str, Any]) -> dict[str, Any]:
    """Migrate to a version that only adds fields, each with a default."""
    return record


def _loaded(text: str) -> Any:
    """Parse JSON, and forgive the slips of an edited or pasted file if it is small."""
    try:
        return json.loads(text)
    except ValueError:
        # It may have been edited, or pasted from a chat. A backup is too large for either.
        if len(text) > FILE_BYTES:
            raise
        return shallow_json.loads(shallow_json.strict_json(tidied(text)))


def parse_json(text: str) -> dict[str, Any]:
    """Return the JSON object in a text, or raise `DamagedError` to say what is wrong with it."""
    if not shallow_json.is_shallow(text):
        raise DamagedError("It is nested too deeply to be a Subpoint file.")
    try:
        content = _loaded(text.lstrip("\ufeff"))
        if _SURROGATE.search(text):
            json.dumps(content, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise DamagedError("It contains invalid Unicode: half of a surrogate pair.") from None
    except ValueError as error:
        raise DamagedError(f"It is not valid JSON, and may be cut off: {error}.") from None
    if not isinstance(content, dict):
        raise DamagedError("It is JSON, but not a Subpoint file.")
    return content


@cache
def _format_of(model: type[Record]) -> tuple[str, int, list[str]]:
    """Return a model's format and version, and how the texts that need no migration begin."""
    name, current = model.model_fields["format"].default, model.model_fields["version"].default
    oldest = current
    while MIGRATIONS.get((name, oldest - 1)) is fields_added:
        oldest -= 1
    openings = [f'{{"format":"{name}","version":{v},' for v in range(current, oldest - 1, -1)]
    return name, current, openings


def restore(model: type[R], stored: str | dict[str, Any], **context: Any) -> R:
    """Read a stored record as a model, after lifting it from any earlier version."""
    expected, current, openings = _format_of(model)
    # Pydantic's own parser is the faster one, which lists of thousands need.
    for opening in openings:
        if isinstance(stored, str) and stored.startswith(opening):
            text = stored if opening is openings[0] else openings[0] + stored[len(opening) :]
            try:
                return model.model_validate_json(text, context=context)
            except ValidationError:
                break
    content = parse_json(stored) if isinstance(stored, str) else stored
    found, version = content.get("format"), content.get("version")
    if found is None:
        raise DamagedError(f"It is JSON, but not a Subpoint file: the format {expected} is needed.")
    if found != expected:
        raise DamagedError(f"Its format is “{shortened(str(found))}”, and {expected} is needed.")
    if not (whole := re.fullmatch(r"([1-9]\d{0,8})(\.0)?", str(version))):
        raise DamagedError("It has no valid format version.")
    version = int(whole[1])
    if version > current:
        raise DamagedError(
            f"It comes from a newer Subpoint (format version {version}; this one reads up to "
            f"{current}). Update Subpoint to open it."
        )
    try:
        for step in range(version, current):
            content = MIGRATIONS[expected, step](content) | {"version": step + 1}
    except (KeyError, TypeError):
        raise DamagedError(f"It is damaged: it lacks part of format version {version}.") from None
    try:
        return model.model_validate(content, context=context)
    except ValidationError as error:
        raise DamagedError(f"It is damaged: {explain(error)}") from None
