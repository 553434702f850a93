"""Checks that what the last release documented still works."""
