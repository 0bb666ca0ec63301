"""What holds, as opposed to what happened: facts, entities and beliefs, and their review."""
