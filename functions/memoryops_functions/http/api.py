"""Builds a Lambda handler from a function's routes in the topology and the use cases behind them."""

import re
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.utilities.typing import LambdaContext

from memoryops.core.operation import Operation
from memoryops.platform import telemetry
from memoryops.platform.errors import NotFound
from memoryops_functions.http import cors
from memoryops_functions.http.endpoints import Endpoint, use_case_endpoint
from memoryops_functions.http.replies import error_response, noted, reply_response, standard_headers
from memoryops_functions.http.requests import HttpRequest
from memoryops_functions.invocation import Event, observed, services
from memoryops_functions.topology import Function, Route

# A key pasted into a URL by mistake must not reach the log.
_ANY_KEY = re.compile(r"mops_\w+")
# Nor may a user's words, since no erasure can reach a log.
_FREE_TEXT = re.compile(r"^(/v1/documents/|/v1/entities/find/).+", re.DOTALL)


def log_request(method: str, path: str, status: int, watch: telemetry.Stopwatch, **more: str) -> None:
    path = _ANY_KEY.sub("mops_…", _FREE_TEXT.sub(r"\1…", path[:200]))
    fields = {"method": method, "path": path, "status": status, "latency_ms": watch.elapsed_ms, **more}
    telemetry.logger.info("request", extra=fields)


class Api:
    def __init__(self, function: Function, *behind: Operation[Any, Any] | Endpoint) -> None:
        endpoints = {
            each.name: each if isinstance(each, Endpoint) else use_case_endpoint(each) for each in behind
        }
        self.endpoints = {route: endpoints[route.endpoint] for route in function.routes}
        self.handler = observed(self._handle)
        self._resolver = APIGatewayHttpResolver()
        self._resolver.not_found(self._no_route)
        self._resolver.exception_handler(Exception)(self._failed)
        for route in function.routes:
            self._register(route)

    def _register(self, route: Route) -> None:
        def respond(**_: str) -> Response[str]:
            event = self._resolver.current_event
            match = route.pattern.match(event.path)
            request = HttpRequest(event.raw_event, route, match.groupdict() if match else {})
            answer = self.endpoints[route].answer(request)
            return answer if isinstance(answer, Response) else reply_response(route.status, answer)

        rule = re.sub(r"{\w+\+}", ".+", route.path)
        self._resolver.route(rule.replace("{", "<").replace("}", ">"), route.method)(respond)

    def _handle(self, event: Event, context: LambdaContext) -> dict[str, Any]:
        watch = telemetry.Stopwatch()
        request_id = event["requestContext"]["requestId"]
        telemetry.logger.append_keys(request_id=request_id)
        response = self._resolver.resolve(event, context)
        origin = (event.get("headers") or {}).get("origin")
        response["headers"] = {
            **response["headers"],
            **standard_headers(request_id),
            **cors.headers(origin, services().settings.cors_origins),
        }
        log_request(
            event["requestContext"]["http"]["method"], event["rawPath"], response["statusCode"], watch
        )
        return response

    def _no_route(self, error: Exception) -> Response[str]:
        if self._resolver.current_event.http_method == "OPTIONS":
            return Response(204, body="")
        return self._failed(NotFound("route"))

    def _failed(self, error: Exception) -> Response[str]:
        return error_response(noted(error), self._resolver.current_event.request_context.request_id)
