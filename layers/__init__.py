"""What each Lambda layer holds, and its build."""
