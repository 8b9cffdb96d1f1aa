"""The transcript. Only its latest entries are in the page, and only changed ones are sent."""

import json
import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from markupsafe import Markup, escape

from subpoint.assistant.grounding import FIGURE
from subpoint.assistant.messages import as_sent
from subpoint.assistant.transcript import Answer, Message, Step, TranscriptEntry
from subpoint.core.errors import InputError, Offer
from subpoint.documents.markdown import markdown_html
from subpoint.tools.history import Checkpoint
from subpoint.tools.outcome import Download
from subpoint.tools.recording import Recording
from subpoint.views.cards import artifact_cards
from subpoint.views.page import Page, action, painter
from subpoint.views.rendering import render
from subpoint.views.selection import linked
from subpoint.views.tables import CARD, view_of

_PAGE = 40
_FULL_CARDS = 6
_LONGEST_MARKDOWN = 50_000
_LONGEST_PART = 200_000


@dataclass
class _TranscriptState:
    painted: dict[int, Hashable] = field(default_factory=dict)
    """This is the key with which each entry was last sent, by the entry's id."""


@painter
async def paint_transcript(page: Page) -> None:
    """Send the order of the transcript's latest entries, and the HTML of those that changed."""
    entries = page.chat.transcript.entries
    shown = entries[-page.limit("transcript", _PAGE) :]
    painted = page.state(_TranscriptState).painted
    with_cards = [step.id for step in shown if isinstance(step, Step) and _cards_of(step)]
    past = page.workbench.history.past
    undoable = next((e.id for e in shown[::-1] if past and _is_undone_by(e, past[-1])), 0)
    keys: dict[int, Hashable] = {}
    fragments = {}
    for entry in shown:
        cards = _cards_of(entry) if entry.id in with_cards[-_FULL_CARDS:] else []
        starts_view = isinstance(entry, Message) and entry.turn == page.chat.meter.first_turn != 0
        flags = {"starts_view": starts_view, "can_undo": entry.id == undoable}
        tables = [str(view_of(page, card, CARD)) for card in cards]
        links = linked(page).key if cards else None
        offers = tuple(offer.label for offer in _open_offers(page, entry))
        keys[entry.id] = (
            entry.revision,
            *flags.values(),
            *tables,
            links,
            offers,
            page.workbench.zone,
        )
        if painted.get(entry.id) != keys[entry.id]:
            fragments[entry.id] = await _entry_html(page, entry, cards, flags)
    page.state(_TranscriptState).painted = keys
    if fragments or list(keys) != list(painted):
        page.screen.send("entries", {"order": list(keys), "fragments": fragments})
    hidden = len(entries) - len(shown)
    dropped = page.chat.meter.first_turn if hidden else 0
    values = {"hidden": hidden, "dropped": dropped, "is_empty": not entries}
    page.show("transcript-top", render("welcome.html", scene=page.workbench.scene, **values))


def _is_undone_by(entry: TranscriptEntry, checkpoint: Checkpoint) -> bool:
    # A workflow's message goes on to say what it exported.
    return isinstance(entry, Step) and entry.message.startswith(checkpoint.label)


def _open_offers(page: Page, entry: TranscriptEntry) -> list[Offer]:
    """Return an entry's offers, without those to remove starter assets that are gone already."""
    scene = page.workbench.scene

    def is_open(offer: Offer) -> bool:
        parts = {"satellites": scene.constellations, "gateways": scene.gateways}
        assets: list[Any] = [a for k, v in parts.items() if offer.arguments.get(k, True) for a in v]
        return any(asset.preset for asset in assets)

    offers = entry.offers if isinstance(entry, Step) else []
    return [offer for offer in offers if offer.tool != "remove_preset" or is_open(offer)]


def _cards_of(entry: TranscriptEntry) -> list[str]:
    """List the ids of the artifacts that a transcript's entry shows as cards."""
    if not isinstance(entry, Step):
        return []
    return list(filter(None, (entry.result_id, *entry.artifacts)))


async def _entry_html(
    page: Page, entry: TranscriptEntry, cards: list[str], flags: dict[str, bool]
) -> str:
    return render(
        f"entry-{type(entry).__name__.lower()}.html",
        entry=entry,
        cards=await artifact_cards(page, cards, follows=True),
        offers=_open_offers(page, entry),
        prose=_prose(entry) if isinstance(entry, Answer) else "",
        **flags,
    )


def _prose(answer: Answer) -> Markup:
    """Render a model's answer as HTML, with each figure marked by its source."""

    def mark(figure: re.Match[str]) -> Markup:
        if figure[0] not in answer.grounds:
            return escape(figure[0])
        return Markup(
            render("figure.html", text=figure[0], ground=answer.grounds[figure[0]]).strip()
        )

    def decorate(text: str) -> Markup:
        pieces, at = [], 0
        for figure in FIGURE.finditer(text):
            pieces += [escape(text[at : figure.start()]), mark(figure)]
            at = figure.end()
        return Markup().join([*pieces, escape(text[at:])])

    if len(answer.text) > _LONGEST_MARKDOWN:
        return Markup('<p class="verbatim">{}</p>').format(answer.text)
    return markdown_html(answer.text, decorate if answer.grounds else None)


@action
async def show_ground(page: Page, origin: int, path: str, value: str) -> None:
    page.toast(f"The model was sent {value}, as {path}.")
    page.screen.send("reveal", {"entry": origin, "figure": path.rpartition("summary.")[2]})


@action
async def cancel_step(page: Page, entry: int) -> None:
    page.chat.steps.cancel(entry)


@action
async def decide(page: Page, entry: int, approved: bool) -> None:
    page.chat.steps.decide(entry, approved=approved)


@action
async def show_request(page: Page, entry: int) -> None:
    """Open a dialog with the request that the model was sent for an entry, part by part."""
    request = page.chat.requests.get(entry)
    if request is None:
        raise InputError(
            "That request is no longer held: it had a forgotten note, or Python has restarted."
        )
    write = partial(json.dumps, indent=1, ensure_ascii=False)
    parts = [
        (title, p if isinstance(p, str) else write(p), size) for title, p, size in request.parts()
    ]
    size = len(as_sent(request.body()))
    page.dialog(
        "request.html", entry=entry, request=request, parts=parts, size=size, most=_LONGEST_PART
    )


@action
async def download_request(page: Page, entry: int) -> None:
    page.download(Download("request", "json", as_sent(page.chat.requests[entry].body())))


@action
async def copy_entry(page: Page, entry: int) -> None:
    transcript = page.chat.transcript
    if found := transcript.find(Answer, entry) or transcript.find(Message, entry):
        await copy_text(page, found.text)


@action
async def copy_text(page: Page, text: str) -> None:
    await page.screen.ask("copy", text)
    page.toast("Copied.")


def _message(page: Page, entry: int = 0, turn: int | None = None) -> Message:
    """Return the message with this id or of this turn, or else the latest."""
    for message in page.chat.transcript.latest(Message):
        if entry in (0, message.id) and turn in (None, message.turn):
            return message
    raise InputError("That message is no longer in the conversation.")


@action
async def edit_message(page: Page, entry: int) -> None:
    message = _message(page, entry)
    page.dialog("edit-message.html", message=message, later=page.chat.turns_after(message))


@action
async def retry(page: Page, entry: int = 0, turn: int | None = None) -> None:
    """Send a message again, and ask first if later turns would be discarded."""
    message = _message(page, entry, turn)
    page.chat.check(message.text, message)
    if later := page.chat.turns_after(message):
        page.dialog("retry.html", message=message, later=later)
    else:
        await resend(page, message.id, {})


@action
async def resend(page: Page, entry: int, values: dict[str, str]) -> None:
    """Send an earlier message again, with any edits, in place of it and all that followed."""
    message = _message(page, entry)
    text, names = values.get("text", message.text), message.attachment_names
    kept = [name for at, name in enumerate(names) if values.get(f"file-{at}", "true") == "true"]
    message = replace(message, attachment_names=tuple(kept))
    page.chat.check(text, message)
    page.close_dialog()
    page.in_background(page.chat.ask_again(message, text))


@action
async def new_chat(page: Page) -> None:
    await page.chat.clear()
    page.workbench.recording = Recording()


@action
async def export_transcript(page: Page) -> None:
    page.download(Download("transcript", "md", page.chat.transcript.as_markdown()))
