"""Failures that a user can act on. Any other exception is a bug of ours."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Offer:
    """A next step that the user can take with one press of a button."""

    label: str
    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    opens_form: bool = False
    """Whether the button opens the tool's form with these arguments filled in."""
    focus: str = ""
    """The field at which that form opens."""

    def as_json(self) -> dict[str, Any]:
        call = {"label": self.label, "tool": self.tool, "arguments": dict(self.arguments)}
        return call | {"needs_more_arguments": True} if self.opens_form else call


class SubpointError(Exception):
    """A failure whose message is fit to show: it names the cause and how to mend it."""


class InputError(SubpointError):
    """A file, name or argument is wrong, and nothing has been changed."""


class DamagedError(InputError):
    """A record or file cannot be opened. It is kept as it is."""


class MissingInputError(InputError):
    """A figure needs an input that neither the user, the scene nor real data gives.

    The message asks for it. An offer that names the refused tool adds its arguments to the refused
    call. After any other offer has been taken, the page runs the refused call again.
    It does so too when a dropped file runs an offered tool, or the tool `answered_by`.
    """

    def __init__(self, message: str, offers: Sequence[Offer] = (), answered_by: str = "") -> None:
        super().__init__(message)
        self.offers, self.answered_by = list(offers), answered_by


class DivergedError(MissingInputError):
    """Two copies of one operations record have gone separate ways, and a person must choose.

    The refused call is not run again afterwards.
    """


class LimitError(InputError):
    """The work is past a stated limit, and was refused before it began."""


class StorageError(SubpointError):
    """The library could not be read or written. What it held before is whole."""


class StorageFullError(StorageError):
    """There is no room to write. Deleting still works."""


class UnavailableError(SubpointError):
    """A part that loads on first use could not be had. Trying again may work."""


@contextmanager
def explained_as(kind: type[SubpointError], opening: str) -> Iterator[None]:
    """Raise any error of this kind again, with `opening` put before its message."""
    try:
        yield
    except kind as error:
        raise kind(f"{opening} {error}") from None
