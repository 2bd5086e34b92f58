"""Operators for examples whose formula is not known: the example's own host code, tested against its own runs."""
