"""Which source text each translated block renders."""
