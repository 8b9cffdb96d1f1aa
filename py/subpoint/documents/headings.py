"""An artifact's name as a heading."""

import re

from subpoint.documents.local_time import local_text


def uncounted(name: str) -> str:
    """Return a result's name without the number by which the library tells it from its like."""
    return re.sub(r" \(\d+\)$", "", name) if ": " in name else name


def heading_of(name: str) -> tuple[str, str]:
    """Split a result's name into its kind and its subject."""
    kind, _, subject = local_text(uncounted(name)).partition(": ")
    # The what-ifs follow a semicolon, and the finding states them in full.
    return kind, subject.partition("; ")[0]
