"""A form's fields as controls, in sections. What is seldom changed goes behind a fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from subpoint.analysis.study import FleetWindow
from subpoint.core.zones import SHOWN_ZONE
from subpoint.tools.schema import Field
from subpoint.views.captions import in_words
from subpoint.views.forms.choices import BY_ID, Choices, Offered

ControlKind = Literal["line", "lines", "tick", "menu", "hidden"]

_MOST_UNFOLDED = 8
_LONGEST_PLACEHOLDER = 24
_SCOPE = "Window and subjects"
_SCOPE_FIELDS = ("start", "hours", "mask_deg", "satellites", "gateways")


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
    section: str
    is_long: bool
    decides_others: bool
    """Whether the form's other fields or choices depend on the control's value."""


@dataclass(frozen=True)
class Section:
    title: str
    controls: list[Control]

    @property
    def is_fold(self) -> bool:
        return self.title not in ("", _SCOPE)


def control_for(field: Field, value: str, offered: Offered, fields: Sequence[Field]) -> Control:
    """Return the control for a field. Its hint may speak of any of the form's `fields`."""
    default = _default_text(field)
    fits = len(default) <= _LONGEST_PLACEHOLDER
    hint = field.hint if fits else f"{field.hint} Default: {default}."
    choices = offered.choices or [
        (words[0] if field.kind == "list" else choice, words[0])
        for choice, words in field.choice_words.items()
    ]
    kind: ControlKind = "line"
    if field.kind == "flag" and field.default is not None:
        kind = "tick"
    elif (field.choice_words and field.kind != "list") or offered.is_complete:
        kind, hint = "menu", "" if field.names in BY_ID else hint
    elif field.control in ("lines", "file"):
        kind = "lines"
    elif field.names == "artifact" and value:
        kind = "hidden"
    if kind == "menu" and field.default is None and not field.required:
        choices = [("", f"Default: {default}" if default and fits else ""), *choices]
    takes_a_long_name = field.required and field.kind in ("text", "list") and not field.choices
    return Control(
        name=field.name,
        label=f"{field.label} ({SHOWN_ZONE.get()})" if field.kind == "time" else field.caption,
        kind=kind,
        value=value,
        required=field.required,
        placeholder=default if fits else "",
        hint=in_words(hint, fields).strip(),
        choices=choices,
        is_time=field.kind == "time",
        takes_file=field.control == "file",
        section="" if field.required else field.section,
        is_long=kind in ("lines", "tick") or bool(field.control) or takes_a_long_name,
        decides_others=field.names in ("analysis", "result", "table", "band"),
    )


def _default_text(field: Field) -> str:
    if isinstance(field.default, int | float):
        return f"{field.default:g}"
    default = str(field.default or field.otherwise)
    return field.choice_words[default][0] if default in field.choice_words else default


def sections_of(controls: Sequence[Control]) -> list[Section]:
    """Sort a form's controls into sections, unless they are few enough to need no folds."""
    # A tick that has a section of its own is too small to be a reason for folding a form.
    if sum(not (c.kind == "tick" and c.section) for c in controls) <= _MOST_UNFOLDED:
        return [Section("", list(controls))]
    by_name = {control.name.rpartition(".")[2]: control for control in controls}
    is_analysis = FleetWindow.model_fields.keys() <= by_name.keys()
    scope = [by_name[n] for n in _SCOPE_FIELDS if is_analysis and n in by_name]
    sections = {"": Section("", []), _SCOPE: Section(_SCOPE, scope)}
    for control in controls:
        if control not in scope:
            title = control.section
            sections.setdefault(title, Section(title, [])).controls.append(control)
    return [section for section in sections.values() if section.controls]
