"""Connect: list the models, try a real turn, and say what was found."""

from contextlib import suppress
from dataclasses import dataclass, field

from subpoint.assistant.endpoint import Endpoint
from subpoint.assistant.messages import Turn
from subpoint.assistant.providers.failures import ProviderError, SilenceError
from subpoint.assistant.state import ConversationState
from subpoint.assistant.steps import StoppedError
from subpoint.assistant.transcript import Step
from subpoint.assistant.turn import TurnRun
from subpoint.core.wording import counted
from subpoint.library.store import MemoryStore
from subpoint.tools.host import Host
from subpoint.tools.workbench import Workbench

_TASK = "Set the clock to 2030-01-01T00:00:00Z."


@dataclass
class Diagnosis:
    works: bool = False
    models: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    context_tokens: int | None = None


async def diagnose(endpoint: Endpoint, host: Host) -> Diagnosis:
    """List a server's models and try a turn with the chosen one, and say what was found."""
    found, model = Diagnosis(), endpoint.settings.model
    try:
        sizes = await endpoint.models()
        found.models, found.context_tokens = sorted(sizes), sizes.get(model)
        found.findings.append(f"The server lists {counted(len(sizes), 'model')}.")
    except ProviderError as error:
        if not model or isinstance(error, SilenceError):
            return Diagnosis(findings=[str(error)])
    if not model:
        found.findings.append("Choose one, and connect again.")
        return found
    endpoint.learnt_tokens = found.context_tokens or endpoint.learnt_tokens
    try:
        found.works = await _calls_a_tool(endpoint, host)
    except ProviderError as error:
        found.findings.append(str(error))
        return found
    found.findings.append(
        f"{model} answered with a tool call."
        if found.works
        else f"{model} answered, but called no tool soundly. Choose a model with tool calls."
    )
    if endpoint.is_ollama and endpoint.learnt_tokens:
        found.findings.append(f"Ollama gives it a context of {endpoint.learnt_tokens:,} tokens.")
    return found


async def _calls_a_tool(endpoint: Endpoint, host: Host) -> bool:
    """Return whether the model calls a tool in a trial turn.

    The turn has two rounds, since a server that takes a question may refuse a tool's result.

    It runs on an empty scene and library of its own, so none of the operator's is sent or changed.
    """
    workbench = Workbench(host, MemoryStore())
    workbench.settings = endpoint.settings
    chat = ConversationState(workbench, lambda: endpoint)
    chat.turns.append(Turn(_TASK))

    def decline() -> None:
        for step in chat.transcript.latest(Step):
            chat.steps.decide(step.id, approved=False)

    chat.transcript.on_change = decline
    turn = TurnRun(chat, (), (), ())
    with suppress(StoppedError):
        await turn.run(tool_rounds=1)
    return any(step.status == "done" for step in turn.steps)
