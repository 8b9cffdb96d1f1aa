"""Anthropic's Messages API.

No thinking block is ever sent back: each is bound to the exact prefix that it followed, which a
fresh snapshot and a sliding window both change.
"""

import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from subpoint.assistant.messages import Attachment, Call, Reply, Wire, compact
from subpoint.assistant.providers.adapter import OnText
from subpoint.assistant.providers.failures import cut_stream, failure
from subpoint.assistant.providers.marks import ANTHROPIC_MARK
from subpoint.tools.tool import Tool

_CUT_SHORT = {
    "max_tokens": "it reached its length limit",
    "model_context_window_exceeded": "it ran out of context",
    "refusal": "it declined to go on",
}


@dataclass(frozen=True)
class Messages:
    max_tokens: int = 32_000
    """The limit on the tokens of a reply, which includes the model's thinking."""

    path = "/messages"

    def headers(self, api_key: str) -> dict[str, str]:
        """Return the version and key headers, and the one that allows calls from a browser."""
        return {
            "anthropic-version": "2023-06-01",
            "anthropic-dangerous-direct-browser-access": "true",
            **({"x-api-key": api_key} if api_key else {}),
        }

    def tool(self, tool: Tool) -> Wire:
        return {"name": tool.name, "description": tool.description, "input_schema": tool.schema}

    def user(self, text: str, attachments: Sequence[Attachment] = ()) -> Wire:
        return {"role": "user", "content": [*map(_block, attachments), _text(text)]}

    def reply(self, reply: Reply, *, is_own: bool) -> list[Wire]:
        uses = [
            {"type": "tool_use", "id": c.id, "name": c.name, "input": json.loads(c.arguments)}
            for c in reply.calls
        ]
        results = [
            {"type": "tool_result", "tool_use_id": c.id, "content": c.result, "is_error": c.failed}
            for c in reply.calls
        ]
        said = [_text(reply.text)] if reply.text.strip() else []
        messages = [
            {"role": "assistant", "content": said + uses},
            {"role": "user", "content": results},
        ]
        return [message for message in messages if message["content"]]

    def body(
        self, model: str, instructions: str, messages: Sequence[Wire], tools: Sequence[Wire]
    ) -> Wire:
        merged: list[Wire] = []
        for number, message in enumerate(messages, 1):
            if not merged or merged[-1]["role"] != message["role"]:
                merged.append({"role": message["role"], "content": []})
            blocks = merged[-1]["content"]
            blocks += message["content"]
            if number == len(messages) - 1:
                # All before the snapshot comes again in the next round.
                blocks[-1] = blocks[-1] | ANTHROPIC_MARK
        return {
            "model": model,
            "stream": True,
            "max_tokens": self.max_tokens,
            "system": instructions,
            "tools": tools,
            "messages": merged,
        }

    async def read(self, events: AsyncIterator[Wire], on_text: OnText) -> Reply:
        reply = Reply()
        open_calls: dict[int, tuple[Call, Wire]] = {}
        async for event in events:
            kind, block = event.get("type"), event.get("content_block") or {}
            delta = event.get("delta") or {}
            if kind == "error":
                raise failure(200, compact(event))
            if block.get("type") == "tool_use":
                reply.calls.append(Call(block.get("id", ""), block["name"], ""))
                open_calls[event["index"]] = reply.calls[-1], block.get("input") or {}
            elif delta.get("type") == "input_json_delta" and event["index"] in open_calls:
                open_calls[event["index"]][0].arguments += delta["partial_json"]
            elif text := delta.get("text") or block.get("text"):
                reply.text += text
                on_text(text)
            elif kind == "message_delta":
                reply.cut_short = _CUT_SHORT.get(delta.get("stop_reason", ""), "")
            elif kind == "message_stop":
                for call, whole_input in open_calls.values():
                    call.arguments = call.arguments or compact(whole_input)
                return reply
        raise cut_stream()


def _text(text: str) -> Wire:
    return {"type": "text", "text": text}


def _block(attachment: Attachment) -> Wire:
    """Return an attachment as a block of a user's message."""
    if attachment.kind == "text":
        return _text(attachment.content)
    source = {"type": "base64", "media_type": attachment.media_type, "data": attachment.content}
    return {"type": "image" if attachment.kind == "image" else "document", "source": source}
