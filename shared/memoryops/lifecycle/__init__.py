"""What happens to stored data as time passes."""
