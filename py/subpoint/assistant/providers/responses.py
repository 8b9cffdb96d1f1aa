"""OpenAI's Responses API, with nothing stored on its side."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from subpoint.assistant.messages import Attachment, Call, Reply, Wire, compact
from subpoint.assistant.providers.adapter import OnText, bearer
from subpoint.assistant.providers.failures import cut_stream, failure
from subpoint.assistant.providers.marks import with_breakpoints
from subpoint.tools.tool import Tool


@dataclass(frozen=True)
class Responses:
    cache_mark: Wire | None = None

    path = "/responses"

    def headers(self, api_key: str) -> dict[str, str]:
        return bearer(api_key)

    def tool(self, tool: Tool) -> Wire:
        # Strict mode would make every optional argument required.
        function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
        return {"type": "function", **function, "strict": False}

    def user(self, text: str, attachments: Sequence[Attachment] = ()) -> Wire:
        parts = [{"type": "input_text", "text": text}, *map(_part, attachments)]
        return {"role": "user", "content": parts if attachments else text}

    def reply(self, reply: Reply, *, is_own: bool) -> list[Wire]:
        items: list[Wire] = list(reply.extra.get("reasoning", ())) if is_own and reply.calls else []
        if reply.text:
            phase = {"phase": reply.extra["phase"]} if is_own and "phase" in reply.extra else {}
            items.append({"role": "assistant", "content": reply.text, **phase})
        items += [
            {"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments}
            for c in reply.calls
        ]
        return items + [
            {"type": "function_call_output", "call_id": c.id, "output": c.result}
            for c in reply.calls
        ]

    def body(
        self, model: str, instructions: str, messages: Sequence[Wire], tools: Sequence[Wire]
    ) -> Wire:
        body: Wire = {
            "model": model,
            "stream": True,
            "store": False,
            "include": ["reasoning.encrypted_content"],
            "instructions": instructions,
            "tools": tools,
            "input": messages,
        }
        if self.cache_mark:
            body["input"] = with_breakpoints(messages, self.cache_mark, "input_text")
            # The implicit breakpoint would pay to cache a snapshot that never comes again.
            body["prompt_cache_options"] = {"mode": "explicit"}
        return body

    async def read(self, events: AsyncIterator[Wire], on_text: OnText) -> Reply:
        reply = Reply()
        items: list[Wire] = []
        async for event in events:
            kind, response = event.get("type"), event.get("response") or {}
            if kind in ("response.output_text.delta", "response.refusal.delta"):
                reply.text += event["delta"]
                on_text(event["delta"])
            elif kind == "response.output_item.done":
                items.append(event["item"])
            elif kind in ("error", "response.failed") or event.get("error"):
                raise failure(200, compact(response.get("error") or event))
            elif kind in ("response.completed", "response.incomplete"):
                if kind == "response.incomplete":
                    reason = (response.get("incomplete_details") or {}).get("reason", "unknown")
                    reply.cut_short = f"the server stopped it ({reason})"
                for item in items or response.get("output") or ():
                    _take_item(reply, item)
                return reply
        raise cut_stream()


def _take_item(reply: Reply, item: Wire) -> None:
    """Add an output item to the reply: a tool call, encrypted reasoning or the message's phase."""
    if item.get("type") == "function_call":
        reply.calls.append(Call(item.get("call_id", ""), item["name"], item.get("arguments", "")))
    elif item.get("type") == "reasoning" and item.get("encrypted_content"):
        kept = {key: item[key] for key in ("type", "id", "encrypted_content") if key in item}
        reply.extra.setdefault("reasoning", []).append(kept | {"summary": item.get("summary", [])})
    elif item.get("phase"):
        reply.extra["phase"] = item["phase"]


def _part(attachment: Attachment) -> Wire:
    """Return an attachment as a part of a user's message."""
    if attachment.kind == "image":
        return {"type": "input_image", "image_url": attachment.data_url, "detail": "auto"}
    if attachment.kind == "pdf":
        return {"type": "input_file", "filename": attachment.name, "file_data": attachment.data_url}
    return {"type": "input_text", "text": attachment.content}
