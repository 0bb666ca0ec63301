"""One loopback server that speaks as Ollama, OpenAI, Anthropic and Bedrock do."""

import json
import re
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from pydantic import SecretStr

KEY = "a-provider-key"


@dataclass(frozen=True)
class Asked:
    path: str
    headers: dict
    body: dict
    at: float


def vector(text, size):
    """Words hashed into places, and not of unit length."""
    places = [zlib.crc32(word.encode()) % size for word in re.findall(r"\w+", text.lower())]
    return [3.0 * places.count(place) + 0.01 for place in range(size)]


def usual_reply(path, body, said):
    size = body.get("dimensions") or body.get("output_dimension") or 96
    vectors = [
        vector(text, size) for text in body.get("input") or body.get("texts") or [body.get("inputText", "")]
    ]
    text = json.dumps(said)
    return {
        "embed": {"embeddings": vectors},
        "embeddings": {"data": [{"index": at, "embedding": each} for at, each in enumerate(vectors)][::-1]},
        "invoke": {"embeddings": {"float": vectors}} if "cohere" in path else {"embedding": vectors[0]},
        "chat": {"message": {"content": text}, "done_reason": "stop"},
        "completions": {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]},
        "messages": {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"},
        "converse": {"output": {"message": {"content": [{"text": text}]}}, "stopReason": "end_turn"},
    }[path.rpartition("/")[2]]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, path = self.server, unquote(self.path)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.asked.append(
            Asked(path, {name.lower(): value for name, value in self.headers.items()}, body, time.time())
        )
        server.may_answer.wait(20)
        status, headers, reply = server.script.pop(0) if server.script else server.always or (200, {}, None)
        reply = usual_reply(path, body, server.says(body)) if reply is None else reply
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": str(len(content)), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def running_providers():
    """`script` holds the next answers, each a status, headers and a body, and `always` those after them."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.asked, server.script, server.always, server.may_answer = [], [], None, threading.Event()
        server.says = lambda _: {"summary": "In a model's words."}
        server.url = url = f"http://127.0.0.1:{server.server_port}"
        server.settings = {
            "ollama_url": url,
            "openai_url": f"{url}/v1",
            "anthropic_url": url,
            "openai_api_key": SecretStr(KEY),
            "anthropic_api_key": SecretStr(KEY),
        }
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.may_answer.set()
            server.shutdown()
