"""The keyword, vector and link indexes. They nominate candidates; PostgreSQL decides what is visible."""
