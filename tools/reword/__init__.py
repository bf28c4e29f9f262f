"""Reword programs without changing their meaning, and require the same findings."""
