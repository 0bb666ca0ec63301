"""Looks for a word wherever the system could have left it."""


def places_with(system, word):
    """Tables are discovered, and bytes are read as text too."""
    places = set()
    for table in system.tables():
        for row in system.sql(f"SELECT * FROM {table}"):
            places |= {f"{table}.{column}" for column, value in row.items() if word in str(value).lower()}
    files = (file for file in system.services.settings.data_dir.rglob("*") if file.is_file())
    return places | {str(file) for file in files if word.encode() in file.read_bytes().lower()}
