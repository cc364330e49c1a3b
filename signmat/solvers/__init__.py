"""Searches for witnesses. Nothing here proves anything: a solver's numbers only steer the search."""
