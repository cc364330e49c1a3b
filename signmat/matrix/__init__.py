"""The validated, labelled, immutable matrix that every other layer works on."""

from signmat.matrix.sign_matrix import SignMatrix, as_sign_matrix

__all__ = ["SignMatrix", "as_sign_matrix"]
