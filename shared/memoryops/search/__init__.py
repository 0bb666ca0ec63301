"""The keyword, vector and link indexes. They nominate candidates, and PostgreSQL decides which are visible."""
