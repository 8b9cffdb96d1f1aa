"""A form's fields as controls, in sections. What is seldom changed goes behind a fold."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from subpoint.tools.schema import Field
from subpoint.views.captions import choice_text, in_words, label_of
from subpoint.views.forms.choices import BY_ID, Choices, Offered

ControlKind = Literal["line", "lines", "tick", "menu", "hidden"]

_MOST_UNFOLDED = 8
_LONGEST_PLACEHOLDER = 24
_SCOPE = "Window and subjects"
_SCOPE_FIELDS = ("start", "hours", "mask_deg", "satellites", "gateways")
_FOLDS = {
    "Uplink": r"up_.*",
    "Losses": r".*_loss_db",
    "Rain model": r"rain_height_km|availability_percent|tilt_deg|site_rain|elevation_deg",
    "Area": r"region|m(in|ax)_lat_deg|grid_deg",
    "Sensor": r"swath_km|off_nadir_deg|cone_deg|min_sun_deg",
    "Planning rules": r"partial|setup_s|teardown_s|min_contact_s|daily_need_min|notice|replan",
    "More of the orbit": r"lt[ad]n_hours|eccentricity|arg_perigee_deg|mean_anomaly_deg|epoch"
    r"|node_spacing_deg",
    "More options": r"eirp_dbw|g_over_t_db|required_.*|noise_temperature_k|step_s|pass_number"
    r"|altitude_km|range_km|place|elevations_deg|overhead_percent|designs|goals|keep_fleet",
}
_DEFAULT = re.compile(r"Default: (.*?)\.(?: |$)")
_HINTS = {
    "horizon": "Azimuth and elevation in degrees, like 0 5, 90 12, 180 3.",
    "baseline": "Otherwise it is a what-if, which a reset removes.",
    **dict.fromkeys(("objective", "first", "second", "fold"), ""),
    "replan": "With a committed plan: keep each contact that still works, or seek the best.",
}


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    kind: ControlKind
    value: str
    required: bool
    placeholder: str
    hint: str
    choices: Choices
    """A menu's options, or what a line suggests."""
    is_time: bool
    takes_file: bool


@dataclass(frozen=True)
class Section:
    title: str
    controls: list[Control]

    @property
    def is_fold(self) -> bool:
        return self.title not in ("", _SCOPE)


def control_for(field: Field, value: str, offered: Offered, arguments: Collection[str]) -> Control:
    """`arguments` names all of the form's fields, which a description may speak of."""
    name = field.name.rpartition(".")[2]
    stated = _DEFAULT.search(field.description)
    default = _default_text(field, stated[1] if stated else "")
    fits = len(default) <= _LONGEST_PLACEHOLDER
    hint = _HINTS.get(name, _DEFAULT.sub("", field.description) if fits else field.description)
    choices = offered.choices or [(each, choice_text(each)) for each in field.choices]
    kind: ControlKind = "line"
    if field.kind == "flag" and field.default is not None:
        kind = "tick"
    elif field.kind == "flag":
        kind, choices = "menu", [("true", "Yes"), ("false", "No")]
    elif field.choices or offered.is_complete:
        kind, hint = "menu", "" if name in BY_ID else hint
    elif name in ("text", "region"):
        kind = "lines"
    elif name == "artifact" and value:
        kind = "hidden"
    if kind == "menu" and field.default is None and not field.required:
        choices = [("", f"Default: {default}" if default and fits else ""), *choices]
    return Control(
        name=field.name,
        label=label_of(name) + " (UTC)" * (field.kind == "time"),
        kind=kind,
        value=value,
        required=field.required,
        placeholder=default if fits else "",
        hint=in_words(hint, arguments).strip(),
        choices=choices,
        is_time=field.kind == "time",
        takes_file=name == "region" or bool(name == "text" and re.search("file|list", hint)),
    )


def _default_text(field: Field, stated: str) -> str:
    if isinstance(field.default, int | float):
        return f"{field.default:g}"
    return str(field.default or {"true": "yes", "false": "no"}.get(stated, stated)).replace(
        "_", " "
    )


def sections_of(controls: Sequence[Control]) -> list[Section]:
    if len(controls) <= _MOST_UNFOLDED:
        return [Section("", list(controls))]
    names = [each.name.rpartition(".")[2] for each in controls]
    is_analysis = set(_SCOPE_FIELDS) <= set(names)
    sections = {title: Section(title, []) for title in ("", _SCOPE, *_FOLDS)}
    for name, control in zip(names, controls, strict=True):
        folds = (title for title, pattern in _FOLDS.items() if re.fullmatch(pattern, name))
        title = _SCOPE if is_analysis and name in _SCOPE_FIELDS else next(folds, "")
        sections["" if control.required else title].controls.append(control)
    sections[_SCOPE].controls.sort(key=lambda c: _SCOPE_FIELDS.index(c.name.rpartition(".")[2]))
    return [each for each in sections.values() if each.controls]
