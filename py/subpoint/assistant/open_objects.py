"""Arguments that are objects with any keys, which some of Gemini's endpoints refuse in a schema.

Such a model is asked for the object as JSON text. From any model, that text is taken too.
"""

from contextlib import suppress
from typing import Any

from subpoint.formats import shallow_json


def _is_open(node: Any) -> bool:
    return isinstance(node, dict) and node.get("type") == "object" and not node.get("properties")


def asking_for_text(schema: dict[str, Any]) -> dict[str, Any]:
    """Return a schema with a string in place of each open object within it."""

    def inner(node: Any) -> Any:
        if _is_open(node):
            about = f"{node.get('description', '')} A JSON object, as text.".strip()
            return {"type": "string", "description": about}
        if isinstance(node, dict):
            return {key: inner(value) for key, value in node.items()}
        return [*map(inner, node)] if isinstance(node, list) else node

    return {key: inner(value) for key, value in schema.items()}


def with_objects_read(value: Any, schema: dict[str, Any]) -> Any:
    """Return arguments with the JSON text read wherever their schema has an open object."""
    if isinstance(value, str) and _is_open(schema):
        with suppress(ValueError):
            return shallow_json.loads(value)
    if isinstance(value, dict) and (known := schema.get("properties")):
        return {
            name: with_objects_read(inner, known.get(name, {})) for name, inner in value.items()
        }
    if isinstance(value, list):
        return [with_objects_read(inner, schema.get("items", {})) for inner in value]
    return value
