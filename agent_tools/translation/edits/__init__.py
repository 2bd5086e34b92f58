"""The edits that need no translator, and the writing of a page."""
