"""The manual's generated pages. To renew them: `python -m subpoint.tools.reference docs`."""

import json
import sys
from itertools import groupby
from pathlib import Path
from typing import Any

from pydantic.json_schema import models_json_schema

from subpoint.analysis.catalogue import ANALYSES
from subpoint.analysis.study import Window
from subpoint.library.scenario import ScenarioFile
from subpoint.library.scenes import CatalogueRecord, SceneRecord
from subpoint.tools.registry import TOOLS
from subpoint.tools.schema import Field, fields_of, plain_schema, with_standard_bounds

_REACH = {"all": "", "direct": " Not in workflows.", "operator": " Only the operator can call it."}


def _items(fields: list[Field]) -> list[str]:
    return [f"- `{field.name}`: {field.usage}" for field in fields] + ([""] if fields else [])


def tool_reference() -> str:
    """Return the manual's Markdown page of every tool and its arguments, by group."""
    window = fields_of(plain_schema(Window))
    lines = [
        "# Tools",
        "",
        "Generated from the tools' declarations. Each is a slash command, a form, a workflow",
        "step and a [scripting](scripting.md) call. Every analysis also takes the arguments below,",
        "except that one which never looks from the ground has no `mask_deg` or `gateways`.",
        "",
        *_items(window),
    ]
    groups = list(dict.fromkeys(tool.group for tool in TOOLS.values()))
    ordered = sorted(TOOLS.values(), key=lambda tool: groups.index(tool.group))
    for group, tools in groupby(ordered, key=lambda tool: tool.group):
        lines += [f"## {group}", ""]
        for tool in tools:
            own = [
                field for field in tool.fields if tool.name not in ANALYSES or field not in window
            ]
            lines += [
                f"### {tool.name}",
                "",
                tool.description + _REACH[tool.reach],
                "",
                *(f"> {example}\n" for example in tool.examples[:1]),
                *_items(own),
            ]
    return "\n".join(lines)


def scenario_schema() -> dict[str, Any]:
    """Return the JSON Schema of a scenario file, with its scenes and catalogues."""
    models = (ScenarioFile, SceneRecord, CatalogueRecord)
    _, schema = models_json_schema([(model, "validation") for model in models])
    definitions = with_standard_bounds(schema["$defs"])
    for model in models:
        record = definitions[model.__name__]
        record["properties"]["version"] = {"const": model.model_fields["version"].default}
        record["required"] = ["format", "version", *record["required"]]
    file = definitions.pop("ScenarioFile")
    for name, model_name in (("scenes", "SceneRecord"), ("catalogues", "CatalogueRecord")):
        file["properties"][name]["additionalProperties"] = {"$ref": f"#/$defs/{model_name}"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **file, "$defs": definitions}


def generated_pages() -> dict[str, str]:
    schema = json.dumps(scenario_schema(), indent=1, ensure_ascii=False) + "\n"
    return {"tools.md": tool_reference(), "scenario.schema.json": schema}


if __name__ == "__main__":
    for name, text in generated_pages().items():
        (Path(sys.argv[1]) / name).write_text(text, "utf-8")
