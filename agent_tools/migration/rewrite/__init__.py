"""The edits that move an example to Ascend 950."""
