"""Rows that are equal up to sign."""

from typing import NamedTuple

import numpy as np

from signmat.matrix.storage import Floats, Indices, Signs


class RowClasses(NamedTuple):
    """Row i is sign[i] times row kept[member_of[i]]. An empty row has sign 0, and no class of its own."""

    kept: Indices
    member_of: Indices
    sign: Signs

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.member_of[self.sign != 0], minlength=len(self.kept))

    def spread(self, vectors: Floats) -> Floats:
        """From a vector for each class to one for each row."""
        if len(self.kept) == len(self.sign):
            return vectors
        return vectors[self.member_of] * self.sign[:, None]


def row_classes(signs: Signs) -> RowClasses:
    """Each class is represented by its first row, and the classes keep the order of the matrix."""
    leading = signs[np.arange(len(signs)), np.argmax(signs != 0, axis=1)]
    filled = np.flatnonzero(leading)
    normalised = np.ascontiguousarray(signs[filled] * leading[filled, None])
    keys = normalised.view(np.dtype((np.void, signs.shape[1]))).ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    kept = filled[np.sort(first)]
    member_of = np.zeros(len(signs), dtype=np.intp)
    member_of[filled] = np.searchsorted(kept, filled[first[inverse]])
    return RowClasses(kept, member_of, leading * leading[kept[member_of]])
