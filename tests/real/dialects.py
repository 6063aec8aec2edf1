"""One turn of a model, as the events that each vendor's API streams."""

import json
import uuid


def anthropic(turn, model):
    if turn["type"] == "text":
        opening, reason = turn | {"text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": turn["text"]}
    else:
        opening, reason = turn | {"input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(turn, model):
    id = uuid.uuid4().hex
    if turn["type"] == "text":
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn["text"]}]}
    elif turn["name"] in ("apply_patch", "exec"):  # These take plain text.
        (text,) = turn["input"].values()
        item = {"type": "custom_tool_call", "call_id": turn["id"], "name": turn["name"], "input": text}
    else:
        space, _, name = turn["name"].rpartition(".")
        item = {"type": "function_call", "call_id": turn["id"], "name": name, "arguments": json.dumps(turn["input"])}
        item |= {"namespace": space} if space else {}
    usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item | {"id": f"item_{id}"}},
        {"type": "response.completed", "response": {"id": id, "usage": usage}},
    ]


def chat(turn, model):
    if turn["type"] == "text":
        delta, reason = {"content": turn["text"]}, "stop"
    else:
        function = {"name": turn["name"], "arguments": json.dumps(turn["input"])}
        delta = {"tool_calls": [{"index": 0, "id": turn["id"], "type": "function", "function": function}]}
        reason = "tool_calls"
    chunk = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 1, "model": model}
    usage = {
        "prompt_tokens": turn.get("tokens", 10),
        "completion_tokens": 10,
        "total_tokens": turn.get("tokens", 10) + 10,
    }
    return [
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
    ]


def gemini(turn, model):
    is_text = turn["type"] == "text"
    part = {"text": turn["text"]} if is_text else {"functionCall": {"name": turn["name"], "args": turn["input"]}}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 10, "totalTokenCount": 20}
    return [
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": usage,
        }
    ]


BY_ENDING = {
    "/v1/messages": anthropic,
    "/v1/responses": responses,
    "/v1/chat/completions": chat,
    "enerateContent": gemini,
}
