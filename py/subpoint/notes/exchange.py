"""Notes in and out as plain Markdown files."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from subpoint.formats.archives import ZIP_MARKS, Allowance, damage_refused, open_zip
from subpoint.formats.text import decoded
from subpoint.notes.entries import appended, gist_of, lines_of, read_entries, without
from subpoint.notes.notebook import Edits, Files
from subpoint.notes.paths import archive_path, has_expired, note_path
from subpoint.notes.secrets import holds_secret

_MOST_FILES = 2_000


@dataclass
class NoteImport:
    edits: Edits = field(default_factory=dict)
    expired: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def plan_import(
    files: Files, offered: Mapping[str, str], today: date, *, keep_expired: bool, api_key: str
) -> NoteImport:
    """A new file is taken as it is. One that is already here gains the entries that it lacks."""
    plan = NoteImport()
    for name, text in offered.items():
        path = note_path(name, today)
        if has_expired(path, today) and not keep_expired:
            plan.expired[name] = text
            continue
        path = archive_path(path) if has_expired(path, today) else path
        if secrets := [e for e in read_entries(path, text) if holds_secret(e.text, api_key)]:
            numbers = ", ".join(str(entry.lines.start + 1) for entry in secrets)
            plan.warnings.append(
                f"{path}, line {numbers}: left out, as it looks like a key or password."
            )
            text = without(text, secrets)
        held = plan.edits.get(path) or (files[path].text if path in files else "")
        if held.strip():
            known = {gist_of(entry.text) for entry in read_entries(path, held)}
            known_lines = {line.strip() for line in lines_of(held)}
            new = without(text, [e for e in read_entries(path, text) if gist_of(e.text) in known])
            has_news = any(line.strip() not in known_lines | {""} for line in lines_of(new))
            text = appended(held, "\n" + new.lstrip("\ufeff")) if has_news else held
        plan.edits[path] = text
    return plan


def as_zip(files: Files) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files.values():
            if file.text:
                archive.writestr(file.path, file.text)
    return out.getvalue()


def _is_markdown(name: str) -> bool:
    hidden = any(part.startswith(("._", "__MACOSX")) for part in name.split("/"))
    return name.lower().endswith((".md", ".markdown")) and not hidden


def _as_written(data: bytes) -> str:
    try:
        return data.decode() if b"\0" not in data else decoded(data)
    except UnicodeDecodeError:
        return decoded(data)


def notes_in(name: str, data: bytes) -> dict[str, str]:
    """A Markdown file, or those of a zip that holds mostly such. Otherwise, none."""
    if _is_markdown(name):
        return {name: _as_written(data)}
    if not data.startswith(ZIP_MARKS):
        return {}
    with damage_refused(name):
        archive, members = open_zip(data)
        shown = [member for member in members if "/." not in f"/{member.filename}"]
        notes = [member for member in shown if _is_markdown(member.filename)]
        if 2 * len(notes) <= len(shown):
            return {}
        allowance = Allowance(_MOST_FILES)
        allowance.admit(name, notes)
        return {each.filename: _as_written(allowance.read(archive.open(each))) for each in notes}
