"""One turn: rounds of request, reply and tool calls, until the model has answered."""

import asyncio
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from subpoint.assistant.attachments import for_model, texts_by_name
from subpoint.assistant.budget import BYTES_PER_TOKEN, Budget, tokens_at_most
from subpoint.assistant.calls import tidy
from subpoint.assistant.forgetting import uses_notes
from subpoint.assistant.grounding import FigureSource, ground
from subpoint.assistant.guidance import Guidance
from subpoint.assistant.instructions import INSTRUCTIONS, SHORT_INSTRUCTIONS
from subpoint.assistant.messages import Attachment, Call, Reply, Wire, as_sent, compact, well_formed
from subpoint.assistant.open_objects import with_objects_read
from subpoint.assistant.providers.failures import ContextOverflowError, DialectError, ProviderError
from subpoint.assistant.recall import instructions_with, recall
from subpoint.assistant.request import Request
from subpoint.assistant.snapshot import take_snapshot
from subpoint.assistant.state import ConversationState, Meter
from subpoint.assistant.steps import BugError, StoppedError
from subpoint.assistant.text_calls import before_calls, broken_call, sound_calls
from subpoint.assistant.toolbox import Toolbox
from subpoint.assistant.transcript import Answer, Notice, Step
from subpoint.assistant.trimming import fitted
from subpoint.core.errors import InputError, MissingInputError, SubpointError
from subpoint.core.limits import TOOL_ROUNDS
from subpoint.core.wording import counted, shortened
from subpoint.language.proposals import LONGEST_REQUEST, open_pins, propose
from subpoint.notes.entries import NoteEntry
from subpoint.notes.paths import CORE, SOUL
from subpoint.notes.quoting import quoted
from subpoint.scene.view import Subject
from subpoint.tools.caller import Caller
from subpoint.tools.outcome import Outcome
from subpoint.tools.results import LATEST
from subpoint.tools.workbench import raise_if_cancelling

_NOT_RUN = compact({"error": "Cancelled: the turn ended before this call was done."})
_CAME_AS_TEXT = "That call came as text, and was not run. Use your own format for tool calls."
_CARDS_NAMED = 3
_ATTEMPTS = 5


class TurnRun:
    def __init__(
        self,
        chat: ConversationState,
        pins: Sequence[Subject],
        attachments: Sequence[Attachment],
        topics: Sequence[str],
    ) -> None:
        self._pins, self._topics = pins, topics
        self._shown_notes: set[str] = set()
        self._chat, self._endpoint = chat, chat.endpoint
        self._index, self._turn = len(chat.turns) - 1, chat.turns[-1]
        self._attachments = [for_model(attachment) for attachment in attachments]
        self._caller = Caller(
            model=self._endpoint.settings.model, pins=pins, attachments=texts_by_name(attachments)
        )
        self._guidance = Guidance("", [], ())
        self._has_read_the_message = False
        self._failures: Counter[tuple[str, str, str]] = Counter()
        self.steps: list[Step] = []
        self.answers: list[Answer] = []

    @cached_property
    def _toolbox(self) -> Toolbox:
        return Toolbox(self._chat.workbench.tools(self._caller), self._endpoint.adapter)

    async def run(self, tool_rounds: int = TOOL_ROUNDS) -> None:
        """Ask the model and run its calls until it answers, or raise `StoppedError`."""
        workbench = self._chat.workbench
        await workbench.follow_other_tabs()
        self._turn.has_begun = True
        # The history that it is sent may hold what earlier turns made of their notes.
        for earlier in self._chat.turns:
            self._turn.notes_seen |= earlier.notes_seen
        # A model may leave out the "all" or the name that the operator said. No pin fills that.
        pins = await open_pins(workbench.context(self._caller), self._turn.text)
        self._caller = replace(self._caller, pins=pins)
        for number in range(tool_rounds + 1):
            raise_if_cancelling()
            is_last = number == tool_rounds
            reply = await self._round(is_last=is_last)
            if self.steps and not (reply.text.strip() or reply.calls or reply.cut_short):
                # Text straight after a tool's result, as the snapshot is, can draw an empty answer.
                self._note("The model sent an empty answer. Asking once more.")
                reply = await self._round(is_last=is_last)
            if not reply.calls and (written := sound_calls(reply.text)):
                reply.text, reply.calls = before_calls(reply.text).strip(), written
                reply.extra = {}
            if garbled := None if reply.calls else broken_call(reply.text):
                reply.text, reply.calls, reply.extra = "", [garbled], {}
                self._chat.transcript.update(self.answers[-1], text="", grounds={})
            calls, reply.calls = reply.calls, [] if is_last or reply.cut_short else reply.calls
            if reply.text.strip() or reply.calls:
                self._turn.replies.append(reply)
            if reply.cut_short:
                unrun = " No call in it was run." if calls else ""
                raise StoppedError(f"The model's answer is incomplete: {reply.cut_short}.{unrun}")
            if is_last and calls:
                raise StoppedError(f"Stopped at the limit of {tool_rounds} tool rounds.")
            if not calls:
                if not reply.text.strip():
                    raise StoppedError("The model sent an empty answer.")
                self._caution_if_unfounded(self.answers[-1])
                return
            await self._run_calls(calls, came_as_text=bool(garbled))

    def _caution_if_unfounded(self, answer: Answer) -> None:
        """Flag an answer whose figures no tool gave, or that ran no tool when one fitted."""
        made_up = sum(ground is None for ground in answer.grounds.values())
        has_acted = any(
            step.status == "done" and step.tool != self._toolbox.finder.name for step in self.steps
        )
        caution = ""
        # A large model may add or convert a few figures itself. A small one invents them.
        may_derive = has_acted and not Budget.for_context(self._endpoint.context_tokens).is_small
        if made_up > (max(2, len(answer.grounds) // 2) if may_derive else 0):
            caution = "No tool computed the marked figures. The model may have made them up."
        elif self._guidance.best and not has_acted:
            caution = "The model ran no tool, so nothing was computed or changed."
        if caution:
            self._chat.transcript.update(
                answer, caution=caution, question=self._turn.text[:LONGEST_REQUEST]
            )

    async def _tools(self, most_bytes: int | None) -> list[Wire]:
        """Return the tools to offer: the short list if it fits, or else those for the message."""
        if common := await self._toolbox.common(most_bytes):
            return common
        if not self._has_read_the_message:
            text, context = self._turn.text, self._chat.workbench.context(self._caller)
            on_screen = [LATEST, *(card["id"] for card in self._operators_cards())]
            self._guidance = Guidance(text, await propose(context, text), on_screen)
            self._toolbox.choose_for(text, self._guidance)
            self._has_read_the_message = True
        return self._toolbox.few(most_bytes)

    async def _round(self, *, is_last: bool) -> Reply:
        """Get one reply from the model, trying again if it refuses the form or the size."""
        if Budget.for_context(self._endpoint.context_tokens).is_small:
            await self._endpoint.recognise_ollama()
        if self._endpoint.is_ollama:
            await self._endpoint.learn_ollama_context()
        has_overflowed = False
        for _ in range(_ATTEMPTS):
            request = await self._request(is_last)
            try:
                return await self._send(request)
            except DialectError as refusal:
                self._note(f"{refusal} Trying again in the form that it wants.")
            except ContextOverflowError as overflow:
                if has_overflowed:
                    raise ProviderError(
                        f"{overflow} Shorten the message, attach less, or use a model with more "
                        "context."
                    ) from None
                has_overflowed = True
                sent_tokens = int(len(as_sent(request.body())) / BYTES_PER_TOKEN)
                stated = overflow.limit_tokens or sent_tokens
                self._endpoint.learnt_tokens = max(2000, min(stated, int(sent_tokens * 0.6)))
                self._note(f"{overflow} Trying once more with a smaller window.")
        raise ProviderError("The model's server refused the request in every form that was tried.")

    async def _request(self, is_last: bool) -> Request:
        """Build a round's request from the tools, notes, snapshot and the history that fits."""
        endpoint, chat = self._endpoint, self._chat
        await chat.workbench.follow_other_tabs()
        raise_if_cancelling()
        budget = Budget.for_context(endpoint.context_tokens)
        tools = await self._tools(budget.tools)
        remarks: dict[str, Any] = {}
        if is_last:
            remarks["notice"] = "No tool rounds are left. Say what is done and what is not."
        if cards := self._operators_cards():
            remarks["results_on_screen"] = cards
        instructions, notes = await self._with_notes(
            SHORT_INSTRUCTIONS if budget.is_small else INSTRUCTIONS,
            budget.snapshot // (2 if self._topics else 4),
        )
        for_scene = budget.snapshot - (len(as_sent(notes)) if notes else 0)
        snapshot = await take_snapshot(
            chat.workbench, self._pins, for_scene, remarks, is_brief=budget.is_small
        )
        hint = self._guidance.hint([(s.tool, s.message) for s in self.steps if s.status == "done"])
        snapshot = replace(snapshot, notes=notes, hint="" if is_last else hint)
        room = budget.history(len(as_sent([instructions, tools, snapshot.text])) + 200)
        while True:
            window = endpoint.windower.window(chat.turns, room, self._attachments)
            request = Request(
                endpoint.adapter,
                endpoint.url,
                self._caller.model,
                instructions,
                tools,
                window,
                snapshot,
                endpoint.sampling,
            )
            if not self._would_be_truncated(request):
                chat.meter = Meter(window.used_bytes, room, window.dropped_turns)
                return request
            if room < 500:
                raise ProviderError(
                    f"This does not fit the {endpoint.context_tokens:,} tokens that Ollama gives "
                    "the model, and Ollama would drop part of it without a word. Shorten the "
                    "message, or start Ollama with a larger OLLAMA_CONTEXT_LENGTH."
                )
            room = min(room, window.used_bytes) * 3 // 4

    async def _with_notes(self, instructions: str, most_bytes: int) -> tuple[str, str]:
        """Return the instructions with the notes, and the entries that our own search recalls."""
        workbench, steps = self._chat.workbench, self._chat.steps
        if not workbench.settings.notes:
            return instructions, ""
        found = await recall(workbench.notes, self._turn.text, self._topics, most_bytes)
        new = [entry for entry in found.entries if entry.id not in self._shown_notes]
        warnings = [warning for warning in found.warnings if warning not in self._shown_notes]
        if new or warnings:
            self._shown_notes.update((entry.id for entry in new), warnings)
            message = f"Recalled {counted(len(new), 'note')} for this turn."
            recalled = Outcome(message, lines=quoted(new), warnings=warnings)
            steps.finish(steps.begin("recall", {}, self._index), recalled)
        files = await workbench.notes.files()
        sent = (*found.entries, *files[CORE].entries, *files[SOUL].entries)
        self._turn.notes_seen |= {entry.mark: entry.statement for entry in sent}
        return await instructions_with(instructions, workbench.notes), found.text

    def _would_be_truncated(self, request: Request) -> bool:
        """Estimate whether a request comes so near Ollama's context size that it would be cut."""
        if not (self._endpoint.is_ollama and self._endpoint.learnt_tokens):
            return False
        pictures = [file.content for file in self._attachments if file.kind != "text"]
        data = as_sent(request.body())
        for picture in pictures:
            data = data.replace(picture.encode(), b"")
        return tokens_at_most(data) + 800 * len(pictures) > 0.93 * self._endpoint.learnt_tokens

    def _operators_cards(self) -> list[dict[str, str]]:
        """Return the operator's own latest results, which are in view and which "that" may mean."""
        cards: list[dict[str, str]] = []
        for step in self._chat.transcript.latest(Step):
            if step.result_id and step.turn is None and len(cards) < _CARDS_NAMED:
                cards.append({"id": step.result_id, "finding": shortened(step.message, 240)})
        return cards

    async def _send(self, request: Request) -> Reply:
        """Send a request, and stream the model's answer into the transcript."""
        transcript, endpoint = self._chat.transcript, self._endpoint
        answer = transcript.add(Answer(model=request.model, turn=self._index))
        self._chat.requests[answer.id] = request
        self.answers.append(answer)

        received = ""

        def streaming(text: str) -> None:
            nonlocal received
            received += text
            transcript.update(answer, text=before_calls(received))

        def retrying(reason: str) -> None:
            nonlocal received
            received = ""
            transcript.update(answer, text="")
            self._note(reason)
            transcript.move_to_end(answer)

        try:
            reply = await endpoint.reply(
                request.body(),
                streaming,
                retrying,
            )
        except BaseException:
            # What the operator has read stays in the conversation, so both see the same.
            if (text := endpoint.without_key(well_formed(answer.text))).strip():
                self._turn.replies.append(Reply(text))
            self._close(answer, request, text)
            raise
        if reply.extra.get("ollama") and not endpoint.is_ollama:
            endpoint.is_ollama = True
            await endpoint.learn_ollama_context()
            if self._would_be_truncated(request):
                self._close(answer, request, "")
                raise ContextOverflowError(
                    "The server is Ollama, which cut that request short.", endpoint.learnt_tokens
                )
        is_calling = sound_calls(reply.text)
        self._close(answer, request, before_calls(reply.text).strip() if is_calling else reply.text)
        return reply

    def _close(self, answer: Answer, request: Request, text: str) -> None:
        """Finish an answer in the transcript, with the source of each of its figures."""
        seen = self._chat.turns[request.window.dropped_turns :]
        typed = "\n".join(turn.text[:20_000] for turn in seen[-20:])
        # A figure from the operator's notes is theirs too.
        typed = "\n".join([typed, *self._turn.notes_seen.values()])
        grounds = ground(text, self._sources(answer, request), typed)
        self._chat.transcript.update(answer, text=text, is_streaming=False, grounds=grounds)

    def _sources(self, answer: Answer, request: Request) -> Iterator[FigureSource]:
        """Yield what this round's request held that a figure could come from, the best first."""
        seen = self._chat.turns[request.window.dropped_turns :]
        calls = [c for turn in seen for reply in turn.replies for c in reply.calls if not c.failed]
        for call in reversed(calls):
            yield FigureSource(call.step_id, call.name, call.result)
        snapshot = request.snapshot
        for label, tagged in {"pins": snapshot.pins, "snapshot": snapshot.scene}.items():
            if tagged:
                yield FigureSource(answer.id, label, tagged.split("\n")[1])

    async def _run_calls(self, calls: list[Call], *, came_as_text: bool) -> None:
        """Run a reply's calls. Each has a result from the start, so a stop leaves valid history."""
        parsed = [tidy(call, self._chat.call_ids) for call in calls]
        if came_as_text:
            parsed = [InputError(_CAME_AS_TEXT)]
        for call in calls:
            call.result, call.failed = _NOT_RUN, True
        budget = Budget.for_context(self._endpoint.context_tokens)
        for call, arguments in zip(calls, parsed, strict=True):
            raise_if_cancelling()
            step = self._chat.steps.begin(call.name, arguments, self._index)
            self.steps.append(step)
            call.step_id = step.id
            notes_before = await self._note_entries(call)
            try:
                outcome = await self._outcome(step, arguments)
            except BugError:
                call.result = compact({"error": "The console failed. The operator has been told."})
                raise
            except SubpointError as error:
                if step.status == "running":
                    self._chat.transcript.update(step, status="failed", message=str(error))
                call.result = fitted(
                    {"error": str(error), **self._advice(call, error)}, budget.result
                )
                if not self._toolbox.offers(call.name):
                    self._toolbox.load(call.name)
                sorted_arguments = json.dumps(json.loads(call.arguments), sort_keys=True)
                attempt = call.name, sorted_arguments, str(error)
                self._failures[attempt] += 1
                if self._failures[attempt] > 1:
                    raise StoppedError(
                        f"Stopped: the model repeated a call of {call.name} that fails. {error}"
                    ) from None
            else:
                said = outcome.for_model()
                said = self._guidance.trimmed(call.name, said) if budget.is_small else said
                call.result, call.failed = fitted(said, budget.result), False
                call.result_id = outcome.result.id if outcome.result else ""
            # The call gave the entries that it names, and wrote those that are new.
            for entry_id, entry in (await self._note_entries(call)).items():
                if entry_id in call.result or entry_id not in notes_before:
                    self._turn.notes_seen[entry.mark] = entry.statement
            # A cancel between two quick calls needs a moment to arrive.
            await asyncio.sleep(0)

    async def _note_entries(self, call: Call) -> dict[str, NoteEntry]:
        """Return every note entry by its id, if this call can read or write one."""
        workbench = self._chat.workbench
        if not (workbench.settings.notes and uses_notes(call)):
            return {}
        files = await workbench.notes.files()
        return {entry.id: entry for file in files.values() for entry in file.entries}

    def _advice(self, call: Call, error: SubpointError) -> dict[str, Any]:
        """Return what a model is told, beside the error, about a call that was refused."""
        if isinstance(error, MissingInputError):
            advice = "Ask the operator for this input. Never make it up."
            return {"advice": advice, "offers": [offer.as_json() for offer in error.offers]}
        tool = self._chat.workbench.tools(self._caller).get(call.name)
        if tool and isinstance(error, InputError):
            return {"advice": self._guidance.right_form(tool)}
        return {}

    async def _outcome(self, step: Step, arguments: dict[str, Any] | InputError) -> Outcome:
        """Run a model's call of a tool or of the finder, unless its arguments were unreadable."""
        if isinstance(arguments, InputError):
            raise arguments
        if step.tool != self._toolbox.finder.name:
            schema = self._chat.workbench.tool(step.tool, self._caller).schema
            given = with_objects_read(arguments, schema)
            return await self._chat.steps.run(step, given, self._caller)
        outcome = await self._toolbox.find(self._toolbox.finder.parse(arguments))
        self._chat.steps.finish(step, outcome)
        return outcome

    def _note(self, text: str) -> None:
        self._chat.transcript.add(Notice(text=text, turn=self._index))
