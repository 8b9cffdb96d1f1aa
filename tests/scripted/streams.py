"""A scripted reply as each provider streams it."""

import json


def pieces(text, size=7):
    return [text[at : at + size] for at in range(0, len(text), size)]


def chat_events(text, calls):
    def chunk(finish_reason=None, **delta):
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield {"choices": []}
    yield from (chunk(content=piece) for piece in pieces(text))
    for index, (call_id, name, arguments) in enumerate(calls):
        opening = {"index": index, "id": call_id, "type": "function", "function": {"name": name}}
        yield chunk(tool_calls=[opening])
        for piece in pieces(arguments):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    yield chunk("tool_calls" if calls else "stop")


def responses_events(text, calls):
    yield {"type": "response.created", "response": {}}
    items = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}]
    yield from ({"type": "response.output_text.delta", "delta": piece} for piece in pieces(text))
    for call_id, name, arguments in calls:
        yield {"type": "response.function_call_arguments.delta", "delta": arguments}
        items.append(
            {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}
        )
    yield from ({"type": "response.output_item.done", "item": item} for item in items)
    yield {"type": "response.completed", "response": {"output": items}}


def messages_events(text, calls):
    def block(index, start, deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}

    yield {"type": "message_start", "message": {}}
    yield {"type": "ping"}
    thought = [{"type": "thinking_delta", "thinking": "private thought"}]
    yield from block(0, {"type": "thinking", "thinking": ""}, thought)
    said = ({"type": "text_delta", "text": piece} for piece in pieces(text))
    yield from block(1, {"type": "text", "text": ""}, said)
    for index, (call_id, name, arguments) in enumerate(calls, 2):
        parts = ({"type": "input_json_delta", "partial_json": p} for p in pieces(arguments))
        yield from block(
            index, {"type": "tool_use", "id": call_id, "name": name, "input": {}}, parts
        )
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}}
    yield {"type": "message_stop"}


EVENTS = {"completions": chat_events, "responses": responses_events, "messages": messages_events}
OVERLOADED = {
    "completions": {"error": {"code": 503, "message": "Overloaded"}},
    "responses": {
        "type": "response.failed",
        "response": {"error": {"code": "server_error", "message": "Overloaded"}},
    },
    "messages": {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}},
}


def encode(events):
    lines = (
        (f"event: {event['type']}\r\n" if "type" in event else "")
        + f"data: {json.dumps(event, ensure_ascii=False)}\r\n\r\n"
        for event in events
    )
    return (": keep-alive\n\n" + "".join(lines)).encode()
