"""What someone with the database's owner password could do to a ledger."""

from memoryops.ledger import chain
from memoryops.ledger.entries import with_details


def edit_a_row(system, seq):
    system.sql("UPDATE ledger_entries SET actor = 'someone else' WHERE seq = %s", seq)


def edit_its_details(system, seq):
    entry = "SELECT id FROM ledger_entries WHERE seq = %s"
    system.sql(f"UPDATE ledger_details SET user_id = 'someone else' WHERE entry_id = ({entry})", seq)


def remove_a_row(system, seq):
    system.sql("DELETE FROM ledger_entries WHERE seq = %s", seq)


def drop_the_tail(system, seq):
    system.sql("DELETE FROM ledger_entries WHERE seq >= %s OR seq IS NULL", seq)


def rewrite_with_fresh_hashes(system, seq):
    edit_a_row(system, seq)
    link = chain.GENESIS
    for entry in system.sql(with_details("SELECT * FROM ledger_entries WHERE seq > 0") + " ORDER BY seq"):
        previous, link = link, chain.after(link, entry)
        system.sql(
            "UPDATE ledger_entries SET prev_hash = %s, hash = %s WHERE seq = %s",
            previous.hash,
            link.hash,
            link.seq,
        )


WAYS = [edit_a_row, edit_its_details, remove_a_row, drop_the_tail, rewrite_with_fresh_hashes]
