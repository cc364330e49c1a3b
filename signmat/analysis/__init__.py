"""The measures of one matrix together, and their JSON."""

from signmat.analysis.analysis import Analysis, analyze

__all__ = ["Analysis", "analyze"]
