"""A whole local installation in one file: its database, its keys, its vault and its spool."""
