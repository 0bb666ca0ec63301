"""Whatever is under way when an erasure comes, its words are nowhere afterwards, and all others' stay."""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import count

import pytest

from memoryops.erasure.erase import erase
from memoryops.erasure.reapplying import apply_journal
from memoryops_functions import topology
from tests.support import github, slack
from tests.support.client import ME, ok
from tests.support.traces import places_with

STEPS = 70
# Each one's words start with their name. They all commit from one address, and have one name in Slack.
PEOPLE = ["zqash", "zqbay", "zqelm", "zqfir", "zqoak"]
EVERYTHING = {"include_drafts": True, "include_deleted": True}


class Story:
    def __init__(self, system, team, new_database, seed):
        self.system, self.team, self.new_database = system, team, new_database
        self.random, self.numbers = random.Random(seed), count(1)
        self.erased = set()
        """Beginnings of words."""
        self.said = set()
        self.imports, self.archives = [], []
        self.sections = {f"zqdoc{letter}": 0 for letter in "abcde"}
        self.export = self.backup = None
        for source in ("github", "slack"):
            team.connect(source)
        for person in PEOPLE:
            self.send("slack", {"id": f"U{person}", "name": "sam", "profile": {"display_name": "sam"}})
            self.import_commit(person)
        self.sync()

    def step(self):
        steps = {
            self.note: 3,
            self.import_commit: 2,
            self.import_message: 2,
            self.comment: 3,
            self.import_again: 2,
            self.cite: 3,
            self.sync: 2,
            self.run_some_jobs: 4,
            self.export_a_page: 4,
            self.import_archive: 1,
            self.erase_person: 1,
            self.erase_section: 1,
            self.back_up: 1,
            self.restore: 1,
        }
        self.random.choices(list(steps), steps.values())[0]()

    def somebody(self):
        return self.random.choice([each for each in PEOPLE if each not in self.erased])

    def text(self, person):
        word = f"{person}x{next(self.numbers)}x"
        self.said.add(word)
        return f"Remember {word} for later."

    def send(self, source, record):
        self.imports.append((source, record))
        assert "error" not in self.team.backfill(source, [record])[0]

    def note(self):
        person = self.somebody()
        self.team.remember(self.text(person), user_id=person)

    def import_commit(self, person=None):
        person = person or self.somebody()
        author = {"name": person, "email": "none@none"}
        self.send(
            "git", {"id": f"{next(self.numbers):040x}"[::-1], "message": self.text(person), "author": author}
        )

    def import_message(self):
        person = self.somebody()
        ts = slack.later(next(self.numbers))
        self.send("slack", {"channel": "C1", "ts": ts, "user": f"U{person}", "text": self.text(person)})

    def comment(self):
        """An issue by one, and a reply by another that quotes it, perhaps while the database is down."""
        author, other, number = self.somebody(), self.somebody(), next(self.numbers)
        address = f"{github.SITE}/issues/{number}"
        issue = github.issue(number=number, html_url=address, body=self.text(author), user={"login": author})
        body = f"> {issue['body']}\n\n{self.text(other)}"
        reply = github.comment(body, id=number, html_url=f"{address}#1", user={"login": other})
        ok(self.team.deliver("issues", github.event("opened", author, issue=issue)))
        with self.system.outage() if self.random.random() < 0.3 else nullcontext():
            ok(self.team.deliver("issue_comment", github.event("created", other, issue=issue, comment=reply)))
        self.imports.append(("github", issue))

    def import_again(self):
        source, record = self.random.choice(self.imports)
        self.team.backfill(source, [record | {"again": next(self.numbers)}])

    def cite(self, memories=None):
        for memory in self.random.sample(memories := memories or self.team.memories(), min(2, len(memories))):
            text = memory["content"][:200]
            evidence = {"derived_from": [memory["id"]], "evidence_excerpt": text}
            for path, record in (
                ("/v1/cognitive", {"type": "belief", "content": text}),
                ("/v1/facts", {"subject": memory["id"], "predicate": "is", "object": "cited"}),
            ):
                assert self.team.post(path, json=record | evidence).status_code in (201, 404, 409)

    def sync(self):
        self.sections[self.random.choice([each for each in self.sections if each not in self.erased])] += 1
        text = "".join(f"# On {name}\n\nFeed {name}, {n} times.\n\n" for name, n in self.sections.items())
        self.team.save("guide.md", f"{text}# Revision\n\n{next(self.numbers)}\n")

    def run_some_jobs(self):
        messages = self.system.take_messages()
        self.random.shuffle(messages)
        for message in messages[:6]:
            function = topology.REPLAY if message.queue == "spool" else topology.SLOW_PATH
            assert self.system.deliver(function, [message]) == []
        self.system.queue.messages += messages[6:]

    def export_a_page(self):
        pages, cursor = self.export or ([], {})
        page = self.team.get(f"{ME}/export", params=EVERYTHING | {"limit": 150} | cursor)
        assert page.status_code in (200, 409)
        self.export = None
        if "X-Next-Cursor" in page.headers:
            self.export = [*pages, page.content], {"after": page.headers["X-Next-Cursor"]}
        elif page.is_success:
            self.archives.append([*pages, page.content])
            assert not [word for word in self.erased if word.encode() in b"".join(self.archives[-1]).lower()]

    def import_archive(self):
        for page in self.random.choice(self.archives or [[]]):
            assert self.team.send_lines(page).status_code in (200, 409)

    def erase_person(self):
        """In another process, while this one cites what they wrote."""
        if len(self.erased & set(PEOPLE)) == len(PEOPLE) - 2:
            return
        person = self.somebody()
        theirs = [each for each in self.team.memories() if person in each["content"]]
        listed = self.team.erase(actor=f"git:{person} <none@none>", dry_run=True)["accounts"]
        confirm = [f"slack:U{person}", *(each["account"] for each in listed if person in each["account"])]
        request = {"actor": confirm[0], "confirm": confirm, "user_id": person, "legal_basis": "asked"}
        with self.system.other_process() as services, ThreadPoolExecutor() as pool:
            receipt = pool.submit(self.system.perform, services, self.team, erase, request)
            self.cite(theirs)
            assert receipt.result().complete
        self.erased.add(person)

    def erase_section(self):
        self.sync()
        chunks = [each for each in self.team.memories(kinds="chunk") if "zqdoc" in each["content"]]
        if len(chunks) > 2:
            chunk = self.random.choice(chunks)
            self.team.erase(memory_ids=[chunk["id"]])
            self.erased.add(chunk["metadata"]["heading"].removeprefix("On "))

    def back_up(self):
        """A real backup holds the spool too, which this copy of the database does not."""
        spooled = [each for each in self.system.queue.messages if each.queue == "spool"]
        assert self.system.deliver(topology.REPLAY, spooled) == []
        self.backup = self.system.snapshot(self.new_database), set(self.said), list(self.imports)

    def restore(self):
        if self.backup:
            (database, self.said, self.imports), self.backup, self.export = self.backup, None, None
            self.system.restore(database)
            apply_journal(self.system.services)
            self.system.sweep(queue_was_lost=True)

    def check(self):
        self.sync()
        self.system.sweep()
        self.system.drain()
        for word in self.erased:
            assert places_with(self.system, word) == set(), word
        kept = " ".join(each["content"] for each in self.team.every("/v1/memory", kinds="note,event,chunk"))
        due = [word for word in (*self.said, *self.sections) if not word.startswith(tuple(self.erased))]
        assert [word for word in due if word not in kept] == []
        assert self.team.stats()["dead_letters"] == 0


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 4))))
def test_no_erased_word_stays_and_no_other_is_lost(system, team, new_database, logs, seed):
    story = Story(system, team, new_database, seed)
    for _ in range(STEPS):
        story.step()
    story.erase_person()
    story.check()
    assert [log for log in logs() if log.get("status", 0) == 500] == []
