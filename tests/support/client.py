"""An API client for tests, alike in process and over HTTP."""

import hmac
import json
import time
import uuid
from urllib.parse import quote

import httpx

from memoryops.platform.ids import ref_of

ADMIN_TOKEN = "an admin token for tests"
WEBHOOK_SECRET = "a webhook secret for tests"
ME = "/v1/workspaces/me"


def ok(response, status=None):
    assert response.status_code == status if status else response.is_success, response.text
    return response.json() if response.content else None


def refused(response, status, code):
    """Checks the error's shape, and returns its message."""
    assert response.status_code == status, response.text
    error = response.json()["error"]
    assert error.keys() == {"code", "message", "request_id"}
    assert (error["code"], error["request_id"]) == (code, response.headers["X-Request-ID"])
    return error["message"]


def invalid(response):
    return refused(response, 400, "validation_error")


def ref(memory_id):
    return ref_of(uuid.UUID(memory_id))


def signature(body, secret=WEBHOOK_SECRET):
    return "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


class Client(httpx.Client):
    def __init__(self, transport, url, key=None, workspace_id=None, clock=time.time):
        """`clock` is the server's, for signatures that it refuses when they are stale."""
        headers = {"X-API-Key": key} if key else {}
        super().__init__(transport=transport, base_url=url, headers=headers, timeout=60, trust_env=False)
        self.key, self.workspace_id, self.clock = key, workspace_id, clock

    def using(self, key, workspace_id=None):
        return Client(self._transport, self.base_url, key, workspace_id or self.workspace_id, self.clock)

    def new_workspace(self, name="team", **config):
        body = {"name": name, "config": config}
        created = ok(self.post("/v1/workspaces", json=body, headers={"X-Admin-Token": ADMIN_TOKEN}), 201)
        return self.using(created["api_key"], created["workspace_id"])

    def new_key(self, **fields):
        issued = ok(self.post(f"{ME}/keys", json={"name": "a key", **fields}), 201)
        client = self.using(issued["key"])
        client.key_id = issued["id"]
        return client

    def configure(self, **config):
        return ok(self.patch(f"{ME}/config", json=config))["config"]

    def stats(self):
        return ok(self.get(f"{ME}/stats"))

    def remember(self, content, **fields):
        return ok(self.post("/v1/memory", json={"content": content, **fields}), 201)

    def remember_many(self, items):
        notes = [{"content": item} if isinstance(item, str) else item for item in items]
        unchecked = [{"check_duplicates": False, **note} for note in notes]
        return [item["id"] for item in ok(self.post("/v1/memory/batch", json={"items": unchecked}))["items"]]

    def memories(self, **params):
        return ok(self.get("/v1/memory", params={"limit": 100, **params}))["items"]

    def search(self, query, **fields):
        return ok(self.post("/v1/memory/search", json={"query": query, **fields}))

    def found(self, query, **fields):
        return [result["memory"]["content"] for result in self.search(query, **fields)["results"]]

    def retrieve(self, query, **fields):
        return ok(self.post("/v1/retrieve", json={"query": query, **fields}))

    def memory(self, memory_id):
        return ok(self.get(f"/v1/memory/{memory_id}"))

    def contents(self, **params):
        return {memory["content"] for memory in self.memories(**params)}

    def every(self, path, **params):
        """The items of all pages."""
        page = ok(self.get(path, params={"limit": 100, **params}))
        return page["items"] + (
            self.every(path, **params | {"after": page["next_cursor"]}) if page["next_cursor"] else []
        )

    def act(self, memory_id, action, **body):
        return self.post(f"/v1/memory/{memory_id}/{action}", json=body)

    def bulk(self, action, ids):
        return ok(self.post("/v1/memory/bulk", json={"action": action, "ids": ids}))["items"]

    def run(self, name, **body):
        """A pass."""
        return ok(self.post(f"{ME}/{name}", json=body))

    def save(self, path, content, **fields):
        return ok(self.put(f"/v1/documents/{quote(path)}", json={"content": content, **fields}))

    def document(self, path, **params):
        return ok(self.get(f"/v1/documents/{quote(path)}", params=params))

    def state(self, subject, predicate, value, **fields):
        return ok(
            self.post(
                "/v1/facts", json={"subject": subject, "predicate": predicate, "object": value, **fields}
            ),
            201,
        )

    def values(self, subject, predicate, **params):
        return sorted(
            fact["object"] for fact in self.every("/v1/facts", subject=subject, predicate=predicate, **params)
        )

    def erase(self, **fields):
        return ok(self.post("/v1/erase", json={"legal_basis": "GDPR Art. 17", **fields}))

    def verify(self, **params):
        return ok(self.get(f"{ME}/audit/verify", params=params))

    def wrap(self, memory_id):
        return ok(self.post("/v1/assets", json={"memory_id": memory_id}), 201)

    def anchor(self, memory_id, **fields):
        ual = self.wrap(memory_id)["ual"]
        ok(self.post(f"/v1/assets/{ual}/status"))
        return ok(self.post(f"/v1/assets/{ual}/anchors", json=fields), 201)

    def export_pages(self, **params):
        page = self.get(f"{ME}/export", params=params)
        assert page.status_code == 200, page.text
        cursor = page.headers.get("X-Next-Cursor")
        return [page.content, *(self.export_pages(**params | {"after": cursor}) if cursor else [])]

    def exported(self, **params):
        return [json.loads(line) for page in self.export_pages(**params) for line in page.splitlines()]

    def send_lines(self, lines):
        body = lines if isinstance(lines, bytes) else "\n".join(map(json.dumps, lines))
        return self.post(f"{ME}/import", content=body)

    def connect_github(self, **fields):
        return self.connect("github", **fields)

    def backfill(self, source, items, **fields):
        return ok(self.post(f"/v1/backfill/{source}", json={"items": items, **fields}), 202)["items"]

    def send_webhook(self, source, body, headers):
        url = self.base_url.join(f"/v1/ingest/{source}/{self.workspace_id}")
        extensions = {"timeout": self.timeout.as_dict()}
        return self.send(httpx.Request("POST", url, content=body, headers=headers, extensions=extensions))

    def connect(self, source, **fields):
        body = {"source": source, "webhook_secret": WEBHOOK_SECRET, **fields}
        return ok(self.post(f"{ME}/integrations", json=body), 201)

    def deliver(self, event, payload, secret=WEBHOOK_SECRET, **headers):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        standard = {
            "Content-Type": "application/json",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": str(uuid.uuid4()),
            "X-Hub-Signature-256": signature(body, secret),
        }
        given = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.send_webhook("github", body, standard | given)
