"""The conversation of one visit: its turns, its pins, and the turn that is running."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from subpoint.assistant.messages import Attachment, Reply, Turn, well_formed
from subpoint.assistant.state import ConversationState, Meter
from subpoint.assistant.steps import BugError, StoppedError
from subpoint.assistant.transcript import Answer, Message, Notice, Step
from subpoint.assistant.transport import Transport
from subpoint.core.errors import InputError, LimitError, StorageError, SubpointError
from subpoint.core.limits import ATTACHMENT_BYTES, MESSAGE_BYTES
from subpoint.core.wording import counted, listed, megabytes, shortened
from subpoint.library.artifact import new_id
from subpoint.notes.notebook import Files
from subpoint.scene.view import Subject
from subpoint.tools.workbench import Workbench

if TYPE_CHECKING:
    from subpoint.assistant.endpoint import Endpoint
    from subpoint.assistant.forgetting import Eraser
    from subpoint.assistant.turn import TurnRun

_MOST_PINS = 50
_HELD_FOR_RETRY_CHARACTERS = 3 * ATTACHMENT_BYTES


@dataclass(frozen=True)
class Ending:
    text: str
    cancelled: bool = False


class NoModelError(InputError):
    pass


class Conversation(ConversationState):
    def __init__(self, workbench: Workbench, transport: Transport) -> None:
        def first_endpoint() -> "Endpoint":
            # Imported late: the page starts without the providers.
            from subpoint.assistant.endpoint import Endpoint

            return Endpoint(workbench.settings, transport)

        super().__init__(workbench, first_endpoint)
        self.pins: list[Subject] = []
        self.last_pins: list[Subject] = []
        self.topics: list[str] = []
        """Note files that are pinned for the next turn."""
        self.last_topics: list[str] = []
        self.attachments: list[Attachment] = []
        self._sent_files: dict[int, list[Attachment]] = {}
        """The files that were sent with each turn, kept for Retry. No later turn is sent them."""
        self._task: asyncio.Task[None] | None = None
        self._after_turn: list[Callable[[], None]] = []
        workbench.notes.on_forget = self._forget
        workbench.notes.on_turned_off = self._withdraw_notes

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    @property
    def _is_sending(self) -> bool:
        return self.is_busy and self.turns[-1].has_begun

    def pin(self, subject: Subject) -> None:
        """Pin a subject to the next message, once only, refusing a pin past the limit."""
        if subject not in self.pins:
            if len(self.pins) >= _MOST_PINS:
                raise LimitError(f"A message takes {_MOST_PINS} pins. Pin a constellation instead.")
            self.pins.append(subject)

    def check(self, text: str, again: Message | None = None) -> None:
        """Raise an error if this text cannot be sent now, anew or in place of `again`."""
        attachments = self._files_of(again) if again else self.attachments
        if self.is_busy:
            raise InputError("The assistant is still answering. Wait for it, or cancel the turn.")
        if not text.strip() and not attachments:
            raise InputError("The message is empty.")
        if (again or not text.strip()) and not self.workbench.settings.has_model:
            raise NoModelError("No model is connected to read this. Connect one in Settings.")
        if (size := len(text.encode(errors="replace"))) > MESSAGE_BYTES:
            raise LimitError(
                f"A message may be {MESSAGE_BYTES // 10**6} MB at most, and this has "
                f"{megabytes(size)}. Attach the text as a file."
            )
        if self.endpoint.is_ollama and any(attachment.kind == "pdf" for attachment in attachments):
            raise InputError("Ollama reads no PDFs. Remove the file, and attach its text instead.")

    def _files_of(self, message: Message) -> list[Attachment]:
        """Return a message's attachments. One no longer held may have been attached anew."""
        sent = () if message.turn is None else self._sent_files.get(message.turn, ())
        held = {attachment.name: attachment for attachment in (*self.attachments, *sent)}
        if lost := [name for name in message.attachment_names if name not in held]:
            raise InputError(f"Attach {listed(lost)} again first: the page no longer holds it.")
        return [held[name] for name in message.attachment_names]

    async def ask(self, text: str) -> Ending:
        """Send a message with the waiting pins, topics and files, and return how its turn ended."""
        self.check(text)
        if not self.workbench.settings.has_model:
            raise self._no_model(text)
        chips = self.pins, self.topics, self.attachments
        self.pins, self.topics, self.attachments = [], [], []
        return await self._take_turn(text, *chips)

    async def ask_again(self, message: Message, text: str) -> Ending:
        """Send a text in place of a message and the turns after it. Waiting chips stay."""
        self.check(text, message)
        files = self._files_of(message)
        self.attachments = [a for a in self.attachments if not any(a is file for file in files)]
        self._take_back(message)
        return await self._take_turn(text, [pin for pin, _ in message.pins], message.topics, files)

    async def _take_turn(
        self, text: str, pins: list[Subject], topics: list[str], attachments: list[Attachment]
    ) -> Ending:
        """Add a message to the transcript, run the model's turn on it, and return how it ended."""
        # Imported late: the page starts without them, and many visits have no model.
        from subpoint.assistant.forgetting import release_recalled
        from subpoint.assistant.turn import TurnRun

        scene, text = self.workbench.scene, self.endpoint.without_key(well_formed(text))
        named = [(pin, name) for pin in pins if (name := pin.name_in(scene))]
        pins = [pin for pin, _ in named]
        if pins or topics:
            self.last_pins, self.last_topics = pins, topics
        names, turn = tuple(attachment.name for attachment in attachments), len(self.turns)
        self.turns.append(Turn(text, names))
        self._hold_files(turn, attachments)
        self.transcript.add(
            Message(text=text, pins=named, topics=topics, attachment_names=names, turn=turn)
        )
        run = TurnRun(self, pins, attachments, topics)
        task = self._task = asyncio.ensure_future(run.run())
        try:
            await asyncio.wait([task])
            return await self._end(run, task)
        finally:
            task.cancel()
            self._task = None
            release_recalled(self.turns[turn])
            while self._after_turn:
                self._after_turn.pop()()
            self._count_last_reply()
            self.transcript.on_change()

    def _hold_files(self, turn: int, attachments: list[Attachment]) -> None:
        """Keep the newest turns' attachments for Retry, as far as they fit in memory."""
        earlier = [(at, files) for at, files in self._sent_files.items() if at < turn and files]
        self._sent_files, room = {}, _HELD_FOR_RETRY_CHARACTERS
        for at, files in [(turn, attachments), *earlier]:
            room -= sum(len(file.content) for file in files)
            if room >= 0:
                self._sent_files[at] = files

    async def _end(self, run: "TurnRun", task: asyncio.Task[None]) -> Ending:
        """Close a turn that has answered, failed or been cancelled, and tell both sides."""
        said = next((answer.text for answer in reversed(run.answers) if answer.text), "")
        error = None if task.cancelled() else task.exception()
        if not task.cancelled() and error is None:
            await self._capture_summary(run.steps, run.answers[-1])
            return Ending(said)
        if error and not isinstance(error, SubpointError | StoppedError):
            error = BugError.of(error)
        account = _account(run.steps)
        notice = Notice(text=f"{error or 'Cancelled.'} {account}".strip(), turn=len(self.turns) - 1)
        if isinstance(error, SubpointError):
            notice.tone = "bug" if isinstance(error, BugError) else "error"
        self.transcript.add(notice)
        # The model learns that the turn ended, but never the text of our own bug.
        reason = "This turn ended in an error." if isinstance(error, SubpointError) else error
        closing = (
            f"[Console: {reason or 'The operator cancelled this turn.'} {account}".strip() + "]"
        )
        replies = self.turns[-1].replies
        if replies and not replies[-1].calls:
            replies[-1].text += f"\n{closing}"
        else:
            replies.append(Reply(closing))
        if isinstance(error, SubpointError):
            raise error
        return Ending(notice.text) if error else Ending(said, cancelled=True)

    async def _capture_summary(self, steps: Sequence[Step], answer: Answer) -> None:
        """Save a turn's answer in the library, as the summary of the results that it made."""
        from subpoint.library.result import ModelSummary

        made = [step for step in steps if step.result_id and step.tool != "read_result"]
        await self.workbench.follow_other_tabs()
        if not made or self.turns[-1].is_withdrawn:
            return
        summary = ModelSummary(
            id=new_id("summary"),
            name=f"Summary of {listed([step.tool for step in made])}".replace("_", " "),
            model=answer.model,
            text=answer.text,
            notes_seen=sorted(self.turns[-1].notes_seen),
            ungrounded=[figure for figure, ground in answer.grounds.items() if ground is None],
            results=[step.result_id for step in made],
        )
        try:
            await self.workbench.library.add(summary)
        except StorageError as error:
            self.transcript.note(f"The summary was not saved. {error}", is_error=True)

    def _no_model(self, text: str) -> NoModelError:
        """Show a message with the nearest commands, and return the refusal for having no model."""
        from subpoint.language.ranking import nearest_tools

        commands = [tool.name for tool in nearest_tools(text, self.workbench.tools().values(), 3)]
        lead = "No model is connected, so no assistant can answer. Connect one in Settings"
        self.transcript.add(Message(text=text))
        advice = lead + (", or use the nearest commands:" if commands else ", or type /.")
        self.transcript.add(Notice(text=advice, commands=commands, offers_connection=True))
        return NoModelError(f"{lead}, or use a command: /{', /'.join(commands) or 'help'}.")

    def _forget(self, statements: Sequence[str], files: Files) -> None:
        """Withdraw what had a forgotten entry. Another tab names none, so the files must tell."""
        from subpoint.assistant import forgetting
        from subpoint.notes.quoting import statement_marks

        present = statement_marks(files)
        seen = {mark: text for turn in self.turns for mark, text in turn.notes_seen.items()}
        # An entry that was reworded before it was forgotten has lost its mark too.
        gone = {mark for mark in seen if mark.partition(" ")[0] not in present}
        eraser = forgetting.Eraser(statements or [seen[mark] for mark in gone])

        def had_it(turn: Turn) -> bool:
            said = [turn.text, *(reply.text for reply in turn.replies), *turn.notes_seen.values()]
            return bool(gone & turn.notes_seen.keys()) or any(eraser.text(t) != t for t in said)

        withdrawn = forgetting.withdraw_from(self, had_it)
        is_its_own = any(
            step.tool == "forget_notes" and step.status == "running" and step.turn is not None
            for step in self.transcript.latest(Step)
        )
        if self._is_sending and withdrawn and is_its_own and statements:
            forgetting.keep_only_the_forgetting(self.turns[-1], eraser)
        elif self._is_sending and withdrawn:
            self.cancel()
        forgetting.erase(self, eraser)
        self._after_withdrawing(withdrawn, "had a note that is now forgotten", eraser)

    def _withdraw_notes(self) -> None:
        """Stop any request in flight, and withdraw the turns from the first that had notes."""
        from subpoint.assistant import forgetting

        self.topics, self.last_topics = [], []
        if self._is_sending:
            # The turn was built on the notes and their tools.
            self.cancel()
        withdrawn = forgetting.withdraw_from(self, forgetting.had_notes)
        self._after_withdrawing(withdrawn, "had notes, which are now off")

    def _after_withdrawing(
        self, turns: Sequence[Turn], why: str, eraser: "Eraser | None" = None
    ) -> None:
        """Empty the withdrawn turns and say why, as soon as no turn is being sent."""
        from subpoint.assistant import forgetting

        def finish() -> None:
            forgetting.empty_withdrawn(self)
            if eraser:
                forgetting.erase(self, eraser)
            self.transcript.note(
                f"{counted(len(turns), 'turn')} above {why}, and will not be sent to the model "
                "again. What the provider has received cannot be taken back."
            )

        if turns and self._is_sending:
            self._after_turn.append(finish)
        elif turns:
            finish()

    def _count_last_reply(self) -> None:
        if self.turns:
            added = self.endpoint.windower.size_of_reply(self.turns[-1].replies[-1:])
            self.meter = replace(self.meter, used_bytes=self.meter.used_bytes + added)

    def cancel(self) -> None:
        """Cancel the turn or, where none is running, the operator's own calls."""
        if self._task:
            self._task.cancel()
        else:
            self.steps.cancel()

    def turns_after(self, message: Message) -> int:
        return 0 if message.turn is None else len(self.turns) - message.turn - 1

    def _take_back(self, message: Message) -> None:
        """Remove a message's turn and all later ones, and say which changes to the scene stay."""
        first = len(self.turns) if message.turn is None else message.turn
        gone = [e for e in self.transcript.entries if e.turn is not None and e.turn >= first]
        del self.turns[first:]
        self.transcript.keep(lambda entry: entry.turn is None or entry.turn < first)
        for entry in gone:
            self.requests.pop(entry.id, None)
        unseen = {entry.result_id for entry in gone if isinstance(entry, Step)} - {""}
        for asked in [asked for asked in self.workbench.dialogue if asked.result_id in unseen]:
            self.workbench.dialogue.remove(asked)
        self.meter = Meter(first_turn=min(first, self.meter.first_turn))
        if account := _account(
            [step for step in gone if isinstance(step, Step) and step.changed_scene]
        ):
            self.transcript.note(f"The earlier answer is taken back. {account}")

    async def clear(self) -> None:
        """Cancel the turn and empty the conversation. Steps that still run stay in view."""
        self.cancel()
        while self.is_busy:
            await asyncio.sleep(0.01)
        self.turns, self.requests, self.call_ids = [], {}, set()
        self.pins, self.last_pins, self.attachments, self._sent_files = [], [], [], {}
        self.meter, self.topics, self.last_topics = Meter(), [], []
        self.workbench.dialogue.clear()
        self.endpoint.windower.reconsider()
        self.transcript.keep(lambda entry: isinstance(entry, Step) and entry.status == "running")


def _account(steps: Sequence[Step]) -> str:
    """Say what the finished steps did, for a turn that is cut off or taken back."""
    done = [shortened(step.message, 160) for step in steps if step.status == "done"]
    if not done:
        return "Nothing was changed." if steps else ""
    more = f" And {len(done) - 8} more." if len(done) > 8 else ""
    return f"Done, and kept: {' '.join(done[:8])}{more}"
