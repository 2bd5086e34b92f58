"""Tasks for a translator, and the checks on their answers."""
