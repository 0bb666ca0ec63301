"""The shape of a use case, and the guards that every door shares."""
