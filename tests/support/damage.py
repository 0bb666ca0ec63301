def damaged(value):
    """Copies of a JSON value, each with one member replaced by something unexpected."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield from (value | {name: other} for other in (None, ["odd"], *damaged(member)))
    elif isinstance(value, list) and value:
        yield from ([other] for other in damaged(value[0]))
