"""Whether a migrated example still does what its original did."""
