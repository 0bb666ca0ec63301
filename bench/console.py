"""The console in Chromium, on 100,000 memories and a graph of 2,000 nodes: `python -m bench.console`."""

import statistics
import tempfile
import time
from pathlib import Path

from bench.scale import UNLIMITED
from bench.tables import table
from tests.support.browser import Console, chromium
from tests.support.runtime import Runtime, settle

SEEDS, COPIES, ROUNDS = 2000, 49, 5
_FRAMES = """() => new Promise((done) => {
    const [canvas, times] = [document.querySelector("canvas"), []];
    requestAnimationFrame(function frame(time) {
        const key = times.length % 2 ? "ArrowLeft" : "ArrowRight";
        canvas.dispatchEvent(new KeyboardEvent("keydown", {key}));
        if (times.push(time) < 180) requestAnimationFrame(frame);
        else done(1000 * (times.length - 1) / (time - times[0]));
    });
})"""


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Runtime(Path(folder), **UNLIMITED) as runtime,
        chromium() as browser,
    ):
        _fill(runtime)
        console = Console(browser, runtime.url)
        page = console.sign_in(runtime.team.key)
        loaded = page.evaluate(
            "performance.getEntries().filter(each => each.name.includes('/console/'))"
            ".reduce((sum, each) => sum + (each.encodedBodySize ?? 0), 0)"
        )
        taken = {}
        for _ in range(ROUNDS):
            console.sign_in(runtime.team.key, "/documents")
            for name, act, rows in _steps(console):
                began = time.perf_counter()
                with page.expect_response("**/v1/memory*"):
                    act()
                page.wait_for_function(
                    "rows => document.querySelectorAll('tbody tr').length === rows", arg=rows
                )
                taken.setdefault(name, []).append(1000 * (time.perf_counter() - began))
        console.go("/graph?limit=2000")
        settling = page.evaluate(_FRAMES)
        page.wait_for_timeout(5000)
        settled = page.evaluate(_FRAMES)
    print(
        table(
            ("Explorer", "Median, ms"),
            [[name, f"{statistics.median(times):.0f}"] for name, times in taken.items()],
        )
    )
    print(f"The first load is {loaded / 1000:.0f} kB.")
    print(
        f"The graph pans at {settling:.0f} frames a second while it is laid out, and then at {settled:.0f}."
    )


def _steps(console):
    page = console.page
    return [
        ("Open", lambda: console.click("Explorer", "link"), 50),
        ("Sort", lambda: page.get_by_label("Sort").select_option("most important"), 50),
        ("Filter", lambda: (page.get_by_label("Tags").fill("team-3"), page.keyboard.press("Enter")), 50),
        ("Load more", lambda: console.click("Load more"), 100),
    ]


def _fill(runtime):
    """The newest are stored as usual, and linked. The rest are their copies, which no search index holds."""
    team = runtime.team
    notes = [
        {"content": f"Deploy {n} changed the pool size.", "tags": [f"team-{n % 20}"]} for n in range(SEEDS)
    ]
    for start in range(0, SEEDS, 500):
        team.remember_many(notes[start : start + 500])
    settle(team)
    with runtime.database() as database:
        database.execute(
            """INSERT INTO links SELECT gen_random_uuid(), workspace_id, id, 'related_to', other, '', now()
               FROM (SELECT *, (array_agg(id) OVER ())[1 + floor(random() ^ 3 * %s)] AS other
                     FROM memories) m
               WHERE other <> id""",
            [SEEDS],
        )
        database.execute(
            """INSERT INTO memories SELECT copy.* FROM memories m, generate_series(1, %s) days,
               jsonb_populate_record(m, jsonb_build_object(
                   'id', gen_random_uuid(), 'importance_score', random(),
                   'created_at', now() - days * interval '1 day',
                   'occurred_at', now() - days * interval '1 day')) copy""",
            [COPIES],
        )
        database.execute("ANALYZE")
    assert team.stats()["memories"] == SEEDS * (COPIES + 1)


if __name__ == "__main__":
    main()
