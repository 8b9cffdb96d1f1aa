"""Notes in and out as plain Markdown files."""

from collections.abc import Mapping, Sequence
from datetime import date

from subpoint.formats.archives import ZIP_MARKS, Allowance, damage_refused, open_zip, zipped
from subpoint.formats.text import decoded, is_utf8
from subpoint.notes.entries import (
    NO_SECTION,
    NoteEntry,
    appended,
    appended_apart,
    gist_of,
    lines_of,
    read_entries,
    sections_of,
    without,
)
from subpoint.notes.notebook import Edits, Files
from subpoint.notes.paths import archive_path, file_name, has_expired, imported_path, same_name
from subpoint.notes.secrets import holds_secret
from subpoint.scene.lookup import folded

_MOST_FILES = 2_000


class NoteImport:
    """Files on their way into the notes, less the expired ones and any secrets."""

    def __init__(
        self, offered: Mapping[str, str], today: date, *, keep_expired: bool, api_key: str
    ) -> None:
        self.expired = {
            name: text
            for name, text in offered.items()
            if not keep_expired and has_expired(imported_path(name, today), today)
        }
        self.warnings: list[str] = []
        self._texts: list[tuple[str, str]] = []
        for name, text in offered.items():
            if name not in self.expired:
                path = imported_path(name, today)
                path = archive_path(path) if has_expired(path, today) else path
                self._texts.append((path, self._without_secrets(path, text, api_key)))

    @property
    def paths(self) -> set[str]:
        return {path for path, _ in self._texts}

    def edits(self, files: Files) -> Edits:
        """Return the edits that import the files. One that is here gains the entries it lacks."""
        edits: Edits = {}
        for path, text in self._texts:
            # Most disks could not hold both "T.md" and "t.md" after an export.
            path = same_name(path, {*files, *edits}) or path
            held = edits.get(path) or (files[path].text if path in files else "")
            edits[path] = merged(held, text)
        return edits

    def _without_secrets(self, path: str, text: str, api_key: str) -> str:
        """Return a file's text less the entries that look like secrets, and warn of those."""
        secrets = [entry for entry in read_entries(path, text) if holds_secret(entry.text, api_key)]
        if not secrets:
            return text
        numbers = ", ".join(str(entry.lines.start + 1) for entry in secrets)
        self.warnings.append(
            f"{path}, line {numbers}: left out, as it looks like a key or password."
        )
        return without(text, secrets)


def merged(held: str, offered: str) -> str:
    """Return `held` with the offered entries that it lacks, each still under its headings."""
    if not held.strip():
        return offered
    subjects: dict[str, set[str]] = {}
    has_sections = bool(sections_of(held))
    for entry in read_entries("", held):
        found = subjects.setdefault(gist_of(entry.text), set())
        # What is appended comes under the file's title too, so the inner headings decide.
        names = folded(entry.subject).split(" > ")
        found.update(" > ".join(names[at:]) for at in range(len(names)))
        if not has_sections or entry.heading in ("", NO_SECTION):
            found.add("")
    new = [
        entry
        for entry in read_entries("", offered)
        if folded(entry.subject) not in subjects.get(gist_of(entry.text), ())
    ]
    if not new:
        return held
    addition = "\n" + _excerpt(offered.lstrip("\ufeff"), new)
    return appended(held, addition) if new[0].heading else appended_apart(held, addition)


def _excerpt(text: str, entries: Sequence[NoteEntry]) -> str:
    """Return the lines of these entries, with those of the headings above them."""
    lines = lines_of(text)
    wanted = {at for entry in entries for at in entry.lines}
    wanted |= {at for entry in entries for lead in entry.leads for at in lead.lines}
    return "".join(
        line
        for at, line in enumerate(lines)
        if at in wanted or (at - 1 in wanted and line.isspace())
    )


def as_zip(files: Files) -> bytes:
    """Return a zip of the notes that are not empty, renaming any whose file names clash."""
    texts, names = {}, set[str]()
    for file in (file for file in files.values() if file.text):
        name = file_name(file.path)
        # Earlier releases could store names that differ only in case.
        while folded(name) in names:
            name = name.removesuffix(".md") + " (2).md"
        names.add(folded(name))
        texts[name] = file.text
    return zipped(texts)


def _is_markdown(name: str) -> bool:
    hidden = any(part.startswith(("._", "__MACOSX")) for part in name.split("/"))
    return name.lower().endswith((".md", ".markdown")) and not hidden


def _as_written(data: bytes) -> str:
    """Decode a file with its byte order mark, so that an export gives the same bytes back."""
    return data.decode(errors="replace") if is_utf8(data) else decoded(data)


def notes_in(name: str, data: bytes) -> dict[str, str]:
    """Return the notes in a Markdown file, or in a zip that holds mostly such files."""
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
        return {note.filename: _as_written(allowance.read(archive.open(note))) for note in notes}
