"""Sends requests, runs their jobs, and keeps count of what came of them."""

import traceback
from collections import Counter
from functools import partial

from memoryops.platform.services import utc_now
from memoryops_functions import topology
from memoryops_runtime.events import scheduled_event
from tests.fuzz.target import Target
from tests.support.client import ME


class Run:
    def __init__(self, system, random, say):
        self.system, self.random, self.say = system, random, say
        self.generated = self.damaged = 0
        self.statuses, self.successes = Counter(), Counter()
        self.faults, self._failures = {}, []

    def note_failure(self, message, error, **_):
        """Whatever the product logs as a failure: behind a 5xx, in a tool's result, or in a job."""
        frames = traceback.extract_tb(error.__traceback__)
        ours = traceback.format_list([each for each in frames if "site-packages" not in each.filename][-4:])
        self._failures.append(((type(error), *ours), f"{message}: {error!r:.500}\n{''.join(ours)}"))

    def in_new_workspace(self, cases):
        self._refresh()
        target = Target(self.system, self.random)
        self._blame("filling a workspace")
        for _ in range(len(cases) // 10):
            self._send(target.send_damaged)
            self.damaged += 1
        for case in cases:
            name, response = self._send(partial(target.send, case))
            self.generated += 1
            if name == "workspace.delete" and response.is_success:
                target = Target(self.system, self.random)
            elif name == "workspace.create" and response.is_success:
                # Or each pass would have more and more of them to visit.
                created = target.team.using(response.json()["api_key"])
                created.delete(ME, params={"name": response.json()["name"]})
        self._wind_up(target.team)

    def _send(self, send):
        self._refresh()
        name, response = send()
        self.statuses[response.status_code] += 1
        self.successes[name] += response.is_success and '"isError":true' not in response.text
        self.system.drain()
        request = response.request
        self._blame(f"{request.method} {request.url.raw_path!r:.1000} {request.content!r:.3000}")
        return name, response

    def _refresh(self):
        """Slack's signatures need the true time, and a request may have set a rate limit of 1."""
        self.system.now = utc_now()
        self.system.sql("DELETE FROM request_counts")

    def _blame(self, cause):
        while self._failures:
            place, report = self._failures.pop()
            if place not in self.faults:
                self.faults[place] = f"{report}After {cause}"
                self.say(self.faults[place])

    def _wind_up(self, team):
        """What the requests left behind must not break the passes, the ledger, an export or a deletion."""
        self._refresh()
        team.configure(rate_limits={"api": None, "memory": None, "ingest": None})
        for function in (topology.SWEEP, topology.DECAY, topology.CLUSTER):
            self.system.invoke(function, scheduled_event(self.system.now))
        self.system.drain()
        assert team.verify()["verified"]
        copy = self.system.anonymous.new_workspace()
        for page in team.export_pages(include_drafts=True, include_deleted=True):
            if not (response := copy.send_lines(page)).is_success:
                self._failures.append((response.text[:90], f"An export was refused: {response.text}\n"))
        for each in (copy, team):
            # A legal hold may forbid it.
            assert each.delete(ME, params={"name": "team"}).status_code in (204, 409)
        self.system.drain()
        self._blame("the passes, an export and a deletion")

    def __str__(self):
        statuses = ", ".join(f"{count:,} of {status}" for status, count in sorted(self.statuses.items()))
        reached = f"{len(+self.successes)} of {len(self.successes)} operations succeeded"
        return f"{self.generated:,} generated and {self.damaged:,} damaged requests: {statuses}; {reached}"
