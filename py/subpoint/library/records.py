"""The one way in for everything stored or exported: migrate, then validate."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from pydantic import ValidationError

from subpoint.errors import InputError
from subpoint.scene.values import Frozen, explain
from subpoint.scene.wording import shortened

Migration = Callable[[dict[str, Any]], dict[str, Any]]

MIGRATIONS: dict[tuple[str, int], Migration] = {}
"""By format and version: what lifts a record from that version to the next."""


class DamagedError(InputError):
    """A record or file cannot be opened. It is kept as it is."""


class Record(Frozen):
    """Subclasses give `format` a default, and raise `version` when their shape changes."""

    format: str
    version: int = 1


R = TypeVar("R", bound=Record)


def parse_json(text: str) -> dict[str, Any]:
    try:
        content = json.loads(text.lstrip("\ufeff"))
    except RecursionError:
        raise DamagedError("It is nested too deeply to be a Subpoint file.") from None
    except ValueError as error:
        raise DamagedError(f"It is not valid JSON, and may be cut off: {error}.") from None
    if not isinstance(content, dict):
        raise DamagedError("It is JSON, but not a Subpoint file.")
    return content


@cache
def _format_of(model: type[Record]) -> tuple[str, int]:
    return model.model_fields["format"].default, model.model_fields["version"].default


def restore(model: type[R], stored: str | dict[str, Any], **context: Any) -> R:
    expected, current = _format_of(model)
    # What this version wrote needs no migration, and pydantic's own parser is the faster one.
    if isinstance(stored, str) and stored.startswith(
        f'{{"format":"{expected}","version":{current},'
    ):
        with suppress(ValidationError):
            return model.model_validate_json(stored, context=context)
    content = parse_json(stored) if isinstance(stored, str) else stored
    found, version = content.get("format"), content.get("version")
    if found != expected:
        raise DamagedError(f"Its format is “{shortened(str(found))}”, and {expected} is needed.")
    if type(version) is not int or version < 1:
        raise DamagedError("It has no valid format version.")
    if version > current:
        raise DamagedError(
            f"It comes from a newer Subpoint (format version {version}; this one reads up to "
            f"{current}). Update Subpoint to open it."
        )
    for step in range(version, current):
        content = MIGRATIONS[expected, step](content) | {"version": step + 1}
    try:
        return model.model_validate(content, context=context)
    except ValidationError as error:
        raise DamagedError(f"It is damaged: {explain(error)}") from None
