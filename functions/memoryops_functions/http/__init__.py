"""The HTTP door: API Gateway events in, use cases called, replies out."""
