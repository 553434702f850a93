"""Holds today's headers and command to what each release gave its users."""
