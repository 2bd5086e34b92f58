"""Tiles whose results NumPy works out: those that compute, and copies of more than a matrix."""
