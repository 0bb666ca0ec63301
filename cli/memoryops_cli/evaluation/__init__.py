"""`memoryops eval`: scores retrieval on labelled questions."""
