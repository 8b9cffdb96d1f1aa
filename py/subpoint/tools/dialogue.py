"""The questions of this conversation, to which a follow-up in plain words may refer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

MOST_ASKED = 20


@dataclass(frozen=True)
class Asked:
    """A call that only read or computed, with its arguments as they were given."""

    tool: str
    arguments: Mapping[str, Any]
    result_id: str = ""
    """The result that the call made or read, if there is one."""
