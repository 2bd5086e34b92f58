"""Checks where tile copies put their data and what compute tiles compute, and writes unit tests from what passed."""
