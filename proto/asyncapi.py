"""Generates `asyncapi.json` from the message models: `python -m tablestage.proto.asyncapi > proto/asyncapi.json`."""

import inspect
import json
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from tablestage.proto import messages as m

_QUERY = {
    "token": {"type": "string", "description": "The player's key, from signing in."},
    "table": {"type": "string", "description": "The world's name."},
    "after": {"type": "integer", "description": "The last sequence that the client has."},
    "view": {"type": "boolean", "description": "Whether to send `character.view` and `character.sheet`."},
    "map": {"type": "boolean", "description": "Whether to send `map.places` and `map.grid`."},
    "reveal": {"type": "boolean", "description": "Whether the player's own rolls wait for `roll.reveal`."},
}


def document() -> dict[str, Any]:
    kinds = (*m.FROM_PLAYER, *m.FROM_HOST)
    models: list[type[BaseModel]] = [m.Frame, *kinds]
    references, found = models_json_schema(
        [(model, "validation") for model in models], ref_template="#/components/schemas/{model}"
    )

    def message(kind: type[m.Payload]) -> dict[str, Any]:
        fields = {"type": {"const": kind.type}, "payload": references[kind, "validation"]}
        own = {"type": "object", "properties": fields, "required": ["type", "payload"]}
        return {
            "name": kind.type,
            "description": inspect.getdoc(kind),
            "payload": {"allOf": [references[m.Frame, "validation"], own]},
        }

    def operation(action: str, sent: tuple[type[m.Payload], ...]) -> dict[str, Any]:
        messages = [{"$ref": f"#/channels/table/messages/{kind.type}"} for kind in sent]
        return {"action": action, "channel": {"$ref": "#/channels/table"}, "messages": messages}

    query = {"type": "object", "properties": _QUERY, "required": ["token", "table"]}
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Tablestage",
            "version": str(m.PROTOCOL_VERSION),
            "description": "The players' WebSocket, from the host's side.",
        },
        "defaultContentType": "application/json",
        "servers": {"local": {"host": "127.0.0.1:8765", "protocol": "ws"}},
        "channels": {
            "table": {
                "address": "/ws",
                "bindings": {"ws": {"query": query}},
                "messages": {kind.type: message(kind) for kind in kinds},
            }
        },
        "operations": {"fromPlayer": operation("receive", m.FROM_PLAYER), "toPlayer": operation("send", m.FROM_HOST)},
        "components": {"schemas": found["$defs"]},
    }


if __name__ == "__main__":
    print(json.dumps(document(), indent=1))
