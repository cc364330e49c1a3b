"""Searches for witnesses of the sign rank."""
