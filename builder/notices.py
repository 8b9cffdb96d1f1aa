"""The licences of everything in the site, as one text."""

import json
import re
import zipfile
from collections.abc import Iterable
from email import message_from_string
from pathlib import Path

from builder.gazetteer import CREDITS
from builder.wheels import metadata
from builder.workspace import ROOT

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_DATA_CREDITS = """Solar activity and Earth orientation

Monthly means of the solar flux F10.7 and of Ap were computed from CelesTrak's space weather file
(celestrak.org). Ap is from GFZ Potsdam, under CC BY 4.0. UT1 and polar motion are from the
International Earth Rotation and Reference Systems Service, through astropy-iers-data."""


def notices(npm_packages: Iterable[Path], wheels: Iterable[Path]) -> bytes:
    sections = [
        f"Subpoint\n\n{_text(ROOT / 'LICENSE')}",
        _text(ROOT / "builder/runtime-notice.txt"),
        _text(CREDITS),
        _DATA_CREDITS,
        *sorted(set(map(_of_npm_package, npm_packages))),
        *sorted(map(_of_wheel, wheels)),
    ]
    return f"\n\n{'=' * 79}\n".join(section.strip() for section in sections).encode() + b"\n"


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def _of_npm_package(folder: Path) -> str:
    about = json.loads(_text(folder / "package.json"))
    # PyScript keeps a folder of licences for the code that it bundles.
    candidates = [*folder.iterdir(), *folder.glob("src/3rd-party-licenses/*")]
    texts = [
        _text(file)
        for file in sorted(candidates)
        if file.is_file() and _LICENCE_FILE.search(str(file.relative_to(folder)))
    ]
    return "\n\n".join([f"{about['name']} {about['version']} ({about.get('license')})", *texts])


def _of_wheel(wheel: Path) -> str:
    about = message_from_string(metadata(wheel))
    with zipfile.ZipFile(wheel) as archive:
        texts = [
            archive.read(name).decode(errors="replace")
            for name in archive.namelist()
            if _LICENCE_FILE.search(name.partition(".dist-info/")[2]) and not name.endswith("/")
        ]
    licence = about["License-Expression"] or about["License"] or "see below"
    return "\n\n".join([f"{about['Name']} {about['Version']} ({licence})", *texts])
