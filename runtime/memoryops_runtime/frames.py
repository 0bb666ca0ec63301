"""What the runtime and a worker say to each other over their socket: JSON, behind a kind and a length."""

import json
import struct
from enum import IntEnum

HEADER = struct.Struct("!BI")


class Kind(IntEnum):
    INVOKE = 1
    READY = 2
    RESULT = 3
    FAILED = 4
    SEND = 5
    POSTPONE = 6


def encode(kind: Kind, value: object = None) -> bytes:
    payload = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
    return HEADER.pack(kind, len(payload)) + payload
