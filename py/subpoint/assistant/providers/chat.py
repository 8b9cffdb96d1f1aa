"""Chat Completions, as OpenAI, Gemini, OpenRouter, Ollama, LM Studio and llama.cpp speak it."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from subpoint.assistant.messages import Attachment, Call, Reply, Wire, compact
from subpoint.assistant.open_objects import asking_for_text
from subpoint.assistant.providers.adapter import OnText, bearer
from subpoint.assistant.providers.events import DONE
from subpoint.assistant.providers.failures import cut_stream, failure
from subpoint.assistant.providers.marks import as_parts, with_breakpoints
from subpoint.tools.tool import Tool

_CUT_SHORT = {"length": "it reached its length limit", "content_filter": "a filter stopped it"}
_BRIDGE = {"role": "assistant", "content": "I have the results."}


@dataclass(frozen=True)
class ChatCompletions:
    alternates_roles: bool = False
    """Whether the server refuses a user's message straight after a tool's, as Mistral does."""
    cache_mark: Wire | None = None
    returns_reasoning: bool = True
    """Whether reasoning is sent back. Claude's is bound to a prefix that each snapshot changes."""
    needs_reasoning: bool = False
    """Whether every answer must have `reasoning_content`, if only empty, as with DeepSeek."""
    objects_as_text: bool = False
    pdf_as_image: bool = False

    path = "/chat/completions"

    def headers(self, api_key: str) -> dict[str, str]:
        return bearer(api_key)

    def tool(self, tool: Tool) -> Wire:
        schema = asking_for_text(tool.schema) if self.objects_as_text else tool.schema
        function = {"name": tool.name, "description": tool.description, "parameters": schema}
        return {"type": "function", "function": function}

    def user(self, text: str, attachments: Sequence[Attachment] = ()) -> Wire:
        if all(attachment.kind == "text" for attachment in attachments):
            texts = [text, *(attachment.content for attachment in attachments)]
            return {"role": "user", "content": "\n\n".join(texts)}
        return {"role": "user", "content": [*as_parts(text), *map(self._part, attachments)]}

    def reply(self, reply: Reply, *, is_own: bool) -> list[Wire]:
        """Return a reply as an assistant message, followed by a tool message for each call.

        Reasoning and a call's extra fields go back only to the model that gave them, which is
        what `is_own` says.
        """
        message: Wire = {"role": "assistant", "content": reply.text}
        if reply.calls:
            message["content"] = reply.text or None
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments},
                    **(call.extra if is_own else {}),
                }
                for call in reply.calls
            ]
        if is_own and self.returns_reasoning and (reply.calls or self.needs_reasoning):
            message |= _reasoning(reply.extra)
        results = [{"role": "tool", "tool_call_id": c.id, "content": c.result} for c in reply.calls]
        return [message, *results]

    def body(
        self, model: str, instructions: str, messages: Sequence[Wire], tools: Sequence[Wire]
    ) -> Wire:
        if self.cache_mark:
            messages = with_breakpoints(messages, self.cache_mark, "text")
        messages = self._alternating(messages)
        if self.needs_reasoning:
            messages = [
                {"reasoning_content": ""} | message if message["role"] == "assistant" else message
                for message in messages
            ]
        system = {"role": "system", "content": instructions}
        return {"model": model, "stream": True, "tools": tools, "messages": [system, *messages]}

    def _alternating(self, messages: Sequence[Wire]) -> list[Wire]:
        """Join messages of one role that follow each other, which many chat templates refuse."""
        joined: list[Wire] = []
        for message in messages:
            before, role = joined[-1]["role"] if joined else "", message["role"]
            if before == role != "tool":
                content = _joined(joined[-1]["content"], message["content"] or "")
                joined[-1] = message | {"content": content}
            elif (before, role) == ("tool", "user") and self.alternates_roles:
                joined += [_BRIDGE, message]
            else:
                joined.append(message)
        return joined

    def _part(self, attachment: Attachment) -> Wire:
        """Return an attachment as a part of a user's message."""
        if attachment.kind == "image" or (attachment.kind == "pdf" and self.pdf_as_image):
            return {"type": "image_url", "image_url": {"url": attachment.data_url}}
        if attachment.kind == "pdf":
            file = {"filename": attachment.name, "file_data": attachment.data_url}
            return {"type": "file", "file": file}
        return {"type": "text", "text": attachment.content}

    async def read(self, events: AsyncIterator[Wire], on_text: OnText) -> Reply:
        reply, ended = Reply(), False
        by_index: dict[int, Call] = {}
        async for event in events:
            if event is DONE:
                ended = True
                break
            if event.get("error"):
                raise failure(200, compact(event))
            if event.get("system_fingerprint") == "fp_ollama":
                reply.extra["ollama"] = True
            for choice in (event.get("choices") or [])[:1]:
                if choice.get("error") or choice.get("finish_reason") == "error":
                    raise failure(200, compact(choice))
                delta = choice.get("delta") or choice.get("message") or {}
                if text := _text_in(delta.get("content")) or delta.get("refusal"):
                    reply.text += text
                    on_text(text)
                _keep_reasoning(reply.extra, delta)
                for fragment in delta.get("tool_calls") or ():
                    _add_fragment(reply.calls, by_index, fragment)
                if reason := choice.get("finish_reason"):
                    ended, reply.cut_short = True, _CUT_SHORT.get(reason, "")
        if not ended:
            raise cut_stream()
        return reply


def _joined(first: str | list[Wire], second: str | list[Wire]) -> str | list[Wire]:
    """Join the contents of two messages, each of which is a text or a list of parts."""
    if isinstance(first, str) and isinstance(second, str):
        return f"{first}\n\n{second}"
    return [*as_parts(first), *as_parts(second)]


def _text_in(content: str | list[Wire] | None) -> str:
    """Return a message's text, without the parts that Mistral's models send as thinking."""
    return "".join(part["text"] for part in as_parts(content or "") if part["type"] == "text")


def _reasoning(extra: Wire) -> Wire:
    """Return a reply's reasoning under the name that it came by, which its server reads."""
    if details := extra.get("reasoning_details"):
        is_claudes = any(str(detail.get("format")).startswith("anthropic") for detail in details)
        return {} if is_claudes else {"reasoning_details": details}
    return {key: extra[key] for key in ("reasoning", "reasoning_content") if key in extra}


def _keep_reasoning(extra: Wire, delta: Wire) -> None:
    """Append a streamed piece of reasoning to what the reply holds of it."""
    for key in ("reasoning", "reasoning_content"):
        if isinstance(text := delta.get(key), str) and text:
            extra[key] = extra.get(key, "") + text
    for detail in delta.get("reasoning_details") or ():
        kept = extra.setdefault("reasoning_details", [])
        prose = next((key for key in ("text", "summary") if key in (kept or [{}])[-1]), None)
        if prose and all(kept[-1].get(key) == detail.get(key) for key in ("type", "index")):
            joined = (kept[-1][prose] or "") + (detail.get(prose) or "")
            kept[-1] |= {key: value for key, value in detail.items() if value} | {prose: joined}
        else:
            kept.append(detail)


def _add_fragment(calls: list[Call], by_index: dict[int, Call], fragment: Wire) -> None:
    """Add a streamed fragment to the tool call that it continues, or begin a new call."""
    function = fragment.get("function") or {}
    call_id = fragment.get("id") or ""
    name = function.get("name") or ""
    index = fragment.get("index")
    call = by_index.get(index) if index is not None else next(reversed(calls), None)
    # Some servers send no index, or 0 for every call. Another id, or a name where arguments
    # have already come, then marks a new call.
    has_other_id = call and call_id and call.id and call_id != call.id
    restarts = call and name and call.arguments.rstrip().endswith("}") and not (call_id and call.id)
    if call is None or (has_other_id and name) or restarts:
        calls.append(call := Call(call_id, "", ""))
        if index is not None:
            by_index[index] = call
    call.id = call.id or call_id
    call.name += "" if name == call.name else name
    arguments = function.get("arguments") or ""
    call.arguments += arguments if isinstance(arguments, str) else compact(arguments)
    if "extra_content" in fragment:
        call.extra["extra_content"] = fragment["extra_content"]
