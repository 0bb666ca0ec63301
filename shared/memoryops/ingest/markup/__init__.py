"""Each service's markup, as plain text."""
