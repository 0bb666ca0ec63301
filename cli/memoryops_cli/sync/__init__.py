"""`memoryops sync`: a Markdown folder as a project's documents."""
