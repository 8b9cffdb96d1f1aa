"""The page's templates."""

import json
import zlib
from datetime import tzinfo
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from subpoint.analysis.service.fleets import outage_job
from subpoint.core.zones import SHOWN_ZONE, label_of
from subpoint.documents.local_time import local
from subpoint.documents.templating import environment_for
from subpoint.documents.vega import vega_lite
from subpoint.library.artifact import kind_of_id
from subpoint.results.chart import Chart
from subpoint.tools.commands import write_command
from subpoint.tools.computing import is_analysis
from subpoint.views.captions import in_words, in_words_of

if TYPE_CHECKING:
    from jinja2 import Environment

_TABS = {"scenario": "scenarios", "chart": "charts", "workflow": "workflows", "result": "results"}
_SPECS_KEPT = 24
_specs: dict[tuple[int, tzinfo], tuple[Chart, str]] = {}


def route_of(artifact_id: str) -> str:
    return f"#/{_TABS.get(kind_of_id(artifact_id) or '', 'reports')}/{artifact_id}"


def sky_route(site: str, satellite_id: int | None = None, time_s: float | None = None) -> str:
    """Return the address of a site's next pass or, with the rest, of its pass at that time."""
    of_the_pass = "" if time_s is None else f"{satellite_id}/{time_s:.1f}/"
    return f"#/{'pass' if of_the_pass else 'sky'}/{of_the_pass}{quote(site, safe='')}"


def size_text(size_bytes: float) -> str:
    """Spell a size in B, KB, MB or GB, in powers of 1,000."""
    for unit, size in (("GB", 1e9), ("MB", 1e6), ("KB", 1e3)):
        if size_bytes >= size:
            return f"{size_bytes / size:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{size_bytes:.0f} B"


def keep_latest(kept: dict[Any, Any], key: Any, value: Any, most: int) -> None:
    """Put a value into a cache as its newest, and drop the oldest if it then has too many."""
    kept.pop(key, None)
    kept[key] = value
    if len(kept) > most:
        del kept[next(iter(kept))]


def _chart_spec(chart: Chart) -> str:
    """Return a chart's Vega-Lite as JSON, cached because its card is painted again and again."""
    key = id(chart), SHOWN_ZONE.get()
    kept = _specs.get(key) or (chart, json.dumps(vega_lite(chart), separators=(",", ":")))
    keep_latest(_specs, key, kept, _SPECS_KEPT)
    return kept[1]


@cache
def _environment() -> "Environment":
    """Return the page's Jinja environment, with the filters and names that templates use."""
    environment = environment_for("subpoint.views", "subpoint.documents")
    environment.filters.update(
        chart_spec=_chart_spec,
        fingerprint=lambda value: zlib.crc32(ascii(value).encode()),
        in_words=in_words,
        in_words_of=in_words_of,
        json=json.dumps,
        route=route_of,
        size=size_text,
        time_of_day=lambda time: f"{local(time):%H:%M:%S}",
        to_the_minute=lambda time: f"{local(time):%Y-%m-%d %H:%M} {label_of(local(time))}",
    )
    environment.globals.update(
        command=write_command,
        sky_route=sky_route,
        outage_job=outage_job,
        is_analysis=is_analysis,
        shown_zone=lambda: str(SHOWN_ZONE.get()),
    )
    return environment


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def compile_templates() -> None:
    """Compile every template, so that the page's build can keep their bytecode."""
    for name in _environment().list_templates():
        _environment().get_template(name)
