"""The tools behind cann-skills."""

__version__ = "0.2.0"
