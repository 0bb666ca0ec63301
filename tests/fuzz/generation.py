"""Requests that schemathesis draws from the OpenAPI file, and from the schemas of the MCP tools."""

import json
from contextlib import suppress

import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from memoryops_functions.http.openapi import SPEC_FILE
from memoryops_functions.http.replies import JSONL
from memoryops_functions.rpc.catalogue import SETS

TOOL_PATH = "/tools/"


def operations():
    """Each tool stands as a route that takes its arguments."""
    spec = json.loads(SPEC_FILE.read_text("utf-8").replace(JSONL, "text/plain"))
    for operation in (each for path in spec["paths"].values() for each in path.values()):
        # An empty one would be the fault of nearly every invalid request. The sender adds the header.
        parameters = operation.get("parameters", [])
        operation["parameters"] = [each for each in parameters if each["name"] != "Idempotency-Key"]
    for tool in (each for tools in SETS.values() for each in tools):
        body = {"required": True, "content": {"application/json": {"schema": tool.listing["inputSchema"]}}}
        operation = {"operationId": f"{tool.operation.name} as {tool.name}", "requestBody": body}
        spec["paths"][TOOL_PATH + tool.name] = {"post": operation | {"responses": {}}}
    schema = schemathesis.openapi.from_dict(spec)
    schema.config.generation.update(with_security_parameters=False, allow_extra_parameters=False)
    return [result.ok() for result in schema.get_all_operations()]


def name_of(operation):
    return operation.definition.raw["operationId"]


def cases(operation, count, random):
    """About `count`, of which a quarter break the schema."""
    takes_input = operation.body or any(operation.iter_parameters())
    invalid = count // 4 if takes_input else 0
    return [
        *_drawn(operation.as_strategy(GenerationMode.POSITIVE), count - invalid, random),
        *(_drawn(operation.as_strategy(GenerationMode.NEGATIVE), invalid, random) if invalid else []),
    ]


def _drawn(strategy, count, random):
    drawn = []

    @seed(random.getrandbits(64))
    @settings(max_examples=count, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(strategy)
    def draw(case):
        drawn.append(case)

    with suppress(Unsatisfiable):
        draw()
    return drawn
