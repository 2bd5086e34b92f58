"""Reads CMake files without CMake, which would need the toolkit and would run the checkout's commands."""
