"""Checks an asset and its anchor without MemoryOps: python check_asset.py asset.json anchor.json"""

import hashlib
import json
import sys
from base64 import b64decode
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ec import ECDSA
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import load_der_public_key


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


asset, anchor = (json.loads(Path(name).read_bytes()) for name in sys.argv[1:])
proof = anchor["proof"]
load_der_public_key(b64decode(proof["public_key"])).verify(
    b64decode(proof["signature"]), canonical(proof["statement"]), ECDSA(SHA256())
)
for name, data in (("content", asset["content"].encode()), ("metadata", canonical(asset["metadata"]))):
    if hashlib.sha256(data).hexdigest() != proof["statement"][f"{name}_hash"]:
        sys.exit(f"The {name} is not what was anchored.")
print("The asset is what was anchored.")
