"""Chat Completions, as OpenAI, Gemini, OpenRouter, Ollama, LM Studio and llama.cpp speak it."""

from collections.abc import AsyncIterator, Sequence

from subpoint.assistant.messages import Attachment, Call, Reply, Wire, compact
from subpoint.assistant.providers.adapter import OnText, bearer
from subpoint.assistant.providers.events import DONE
from subpoint.assistant.providers.failures import cut_stream, failure
from subpoint.tools.tool import Tool

_CUT_SHORT = {"length": "it reached its length limit", "content_filter": "a filter stopped it"}


class ChatCompletions:
    path = "/chat/completions"

    def headers(self, api_key: str) -> dict[str, str]:
        return bearer(api_key)

    def tool(self, tool: Tool) -> Wire:
        function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
        return {"type": "function", "function": function}

    def user(self, text: str, attachments: Sequence[Attachment] = ()) -> Wire:
        if all(each.kind == "text" for each in attachments):
            return {
                "role": "user",
                "content": "\n\n".join([text, *(a.content for a in attachments)]),
            }
        return {
            "role": "user",
            "content": [{"type": "text", "text": text}, *map(_part, attachments)],
        }

    def reply(self, reply: Reply, *, is_own: bool) -> list[Wire]:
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
            message |= {
                k: v for k, v in reply.extra.items() if is_own and k.startswith("reasoning")
            }
        results = [{"role": "tool", "tool_call_id": c.id, "content": c.result} for c in reply.calls]
        return [message, *results]

    def body(
        self, model: str, instructions: str, messages: Sequence[Wire], tools: Sequence[Wire]
    ) -> Wire:
        system = {"role": "system", "content": instructions}
        return {"model": model, "stream": True, "tools": tools, "messages": [system, *messages]}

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
                if text := delta.get("content") or delta.get("refusal"):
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


def _part(attachment: Attachment) -> Wire:
    if attachment.kind == "image":
        return {"type": "image_url", "image_url": {"url": attachment.data_url}}
    if attachment.kind == "pdf":
        return {
            "type": "file",
            "file": {"filename": attachment.name, "file_data": attachment.data_url},
        }
    return {"type": "text", "text": attachment.content}


def _keep_reasoning(extra: Wire, delta: Wire) -> None:
    if text := delta.get("reasoning_content"):
        extra["reasoning_content"] = extra.get("reasoning_content", "") + text
    for detail in delta.get("reasoning_details") or ():
        kept = extra.setdefault("reasoning_details", [])
        prose = next((key for key in ("text", "summary") if key in (kept or [{}])[-1]), None)
        if prose and all(kept[-1].get(key) == detail.get(key) for key in ("type", "index")):
            joined = (kept[-1][prose] or "") + (detail.get(prose) or "")
            kept[-1] |= {key: value for key, value in detail.items() if value} | {prose: joined}
        else:
            kept.append(detail)


def _add_fragment(calls: list[Call], by_index: dict[int, Call], fragment: Wire) -> None:
    function = fragment.get("function") or {}
    call_id, name, index = (
        fragment.get("id") or "",
        function.get("name") or "",
        fragment.get("index"),
    )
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
