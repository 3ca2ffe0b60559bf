"""What a loopback provider answers when it plays a current reasoning model."""

import json

from tests.support.provider import Response, completion

THINKING_TOKENS = 1500
USD_PER_TOKEN = 0.5e-6
NO_TEMPERATURE = {
    "message": "Unsupported value: 'temperature' does not support 0 with this model.",
    "type": "invalid_request_error",
    "param": "temperature",
    "code": "unsupported_value",
}


def reasoner(answer=lambda request: "YES", takes_temperature=(), states_cost=True):
    """It rejects a temperature, and its thinking comes out of the output limit before any answer does."""

    def respond(request):
        if not request:
            return Response(404, {})  # it has no catalogue
        if request.get("temperature", 1) != 1 and request["model"] not in takes_temperature:
            return Response(400, {"error": NO_TEMPERATURE})
        limit = request.get("max_tokens") or request.get("max_completion_tokens") or 10**5
        schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
        text = json.dumps(instance(schema)) if schema else answer(request)
        needed = THINKING_TOKENS + len(text)
        written = min(needed, limit)
        text, finish = (text, "stop") if needed <= limit else ("", "length")
        body = completion(text, request["model"], written * USD_PER_TOKEN if states_cost else None, finish)
        body["usage"] |= {"completion_tokens": written, "total_tokens": 80 + written}
        return Response(200, body)

    return respond


def instance(schema):
    """A value that fits a JSON Schema. A list holds each of its choices once."""
    match schema:
        case {"enum": options}:
            return options[0]
        case {"type": "object"}:
            return {name: instance(part) for name, part in schema["properties"].items()}
        case {"type": "array"}:
            return schema["items"].get("enum", [])
    return {"boolean": False, "integer": 5, "number": 5}.get(schema["type"], "")
