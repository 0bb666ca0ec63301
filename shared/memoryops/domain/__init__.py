"""What a memory is: its kinds, the things that it names, and which reads may see it."""
