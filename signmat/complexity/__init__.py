"""The three measures. Each reduces the matrix, searches for witnesses, lifts them back, and has them proved."""

from signmat.complexity.dimensional import dimensional_complexity
from signmat.complexity.embedding import Embedding, embed
from signmat.complexity.margin import max_complexity
from signmat.complexity.result import Result
from signmat.complexity.trace import trace_complexity
from signmat.solvers.budget import Status
from signmat.solvers.driver import Progress

__all__ = [
    "Embedding",
    "Progress",
    "Result",
    "Status",
    "dimensional_complexity",
    "embed",
    "max_complexity",
    "trace_complexity",
]
