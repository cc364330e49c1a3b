"""Users' files in, matrices out."""

from signmat.formats.reading import read
from signmat.formats.writing import write

__all__ = ["read", "write"]
