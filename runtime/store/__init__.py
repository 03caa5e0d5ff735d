"""The journal and the table log."""
