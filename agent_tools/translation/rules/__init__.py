"""What a translation has to share with its source. `table.py` lists the rules in their order."""
