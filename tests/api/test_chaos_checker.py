"""`make chaos` takes too long for CI. Here its checker shows that it finds each kind of damage."""

from bench.chaos.checker import violations
from bench.chaos.writers import Writer


def test_the_checker_passes_a_sound_store_and_finds_each_kind_of_damage(system, team):
    team.connect_github()
    writer = Writer(team, seed=1, erasing=8)
    for _ in range(120):
        writer.step()
    system.drain()

    def found():
        return [
            f"{kind}: {detail}"
            for kind, detail in violations([writer], system.sql, system.services.settings.data_dir)
        ]

    def notes(state):
        return [each for each in writer.promises if each.is_note and each.state == state]

    assert found() == []
    (gone, stale, twice, *_), (deleted, *_), (erased, *_) = map(notes, ("live", "deleted", "erased"))
    team.erase(memory_ids=[gone.id])
    system.sql("UPDATE memories SET content = %s WHERE id = %s", stale.marker, stale.id)
    team.remember(twice.words)
    team.act(deleted.id, "restore")
    system.sql("UPDATE workspaces SET name = %s", erased.marker)
    system.sql("UPDATE ledger_entries SET actor = 'another' WHERE seq = 5")
    report = "\n".join(found())
    for expected in [
        f"lost: {gone.marker}",
        f"lost: {stale.marker}",
        f"doubled: {twice.marker}",
        f"resurrected: {deleted.marker}",
        f"resurrected: {erased.marker} was erased, and is in workspaces",
        "ledger: broken at 5",
        "of memory.create",
    ]:
        assert expected in report
