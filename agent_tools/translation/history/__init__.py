"""What git knows about each pair of pages."""
