"""mc and tc from below, by weighted dense pieces, which may overlap. docs/large.md has the proof.

A piece has weights p and q, and a matrix M with the signs of Y or 0. Let T be the sum over the pieces of
sqrt(p)' |M| sqrt(q) / ||M||_2, and P and Q each line's total weight. Factors with margin 1 have
T^2 <= sum(P |u|^2) sum(Q |v|^2). The rounded roots of p and q are taken as exact.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from signmat.certificates.rounding import SafetyFactor, allowance, rescaled, root_below
from signmat.certificates.rules.classes import Quotient, quotient, quotient_bytes, require_table, require_weights
from signmat.certificates.spectral_norm import squared_spectral_norm_above
from signmat.certificates.witnesses import Piece, Pieces
from signmat.errors import CertificateError
from signmat.matrix.kinds import Floats, SignKind
from signmat.matrix.validation import require_distinct, require_indices, require_real


def pieces_lower(measure: str, kind: SignKind, witness: Pieces, safety: SafetyFactor) -> float:
    name = f"{measure}_{Pieces.PREFIX}"
    merged, (n, m) = quotient(name, kind, witness), kind.shape
    _require_shapes(name, witness, merged)
    terms = [_term(name, piece, merged, safety) for piece in witness.pieces()]
    total = Fraction(math.fsum(terms)) * (1 - allowance(0, safety))

    sides = Fraction(1)
    for lines, weights, counts, length in (
        (witness.rows, witness.p, merged.row_counts, n),
        (witness.columns, witness.q, merged.column_counts, m),
    ):
        loads = np.bincount(lines.astype(np.intp), np.sqrt(weights.astype(np.float64)) ** 2, len(counts))
        side = Fraction(math.fsum(loads)) if measure == "mc" else length * Fraction(float((loads / counts).max()))
        sides *= side * (1 + allowance(len(terms), safety))
    return max(root_below(total**2 / sides), floor_of(measure, kind))


def floor_of(measure: str, kind: SignKind) -> float:
    """What any signs on the observed cells give."""
    return 1.0 if measure == "mc" else root_below(Fraction(kind.size - kind.count(0), kind.size))


def pieces_bytes(kind: SignKind, witness: Pieces) -> int:
    sizes, largest = witness.sizes, 0.0
    if sizes.ndim == 2 and sizes.shape[1] == 2 and sizes.dtype.kind in "iu":
        largest = piece_bytes(sizes).max(initial=0)
    return quotient_bytes(kind, witness) + min(int(largest), 60 * witness.M.size)


def piece_bytes(sizes: ArrayLike) -> Floats:
    """For each pair of sides: the piece in float64 with its signs, and five squares of the shorter, for its norm."""
    sides = np.asarray(sizes, dtype=float)
    return 20 * sides.prod(axis=-1) + 40 * sides.min(axis=-1) ** 2


def _require_shapes(name: str, witness: Pieces, merged: Quotient) -> None:
    sizes = require_table(f"{name}sizes", witness.sizes, 2)
    if not sizes:
        raise CertificateError(f"{name}sizes lists no piece")
    for axis, (lines, weights) in enumerate((("rows", "p"), ("columns", "q"))):
        count = sum(size[axis] for size in sizes)
        require_indices(name + lines, getattr(witness, lines), merged.kind.shape[axis], count)
        require_weights(name + weights, getattr(witness, weights), count)
    require_real(f"{name}M", witness.M, (sum(rows * columns for rows, columns in sizes),))


def _term(name: str, piece: Piece, merged: Quotient, safety: SafetyFactor) -> float:
    require_distinct(f"{name}rows", piece.rows, merged.kind.shape[0])
    require_distinct(f"{name}columns", piece.columns, merged.kind.shape[1])
    matrix = rescaled(f"a piece of {name}M", piece.M)
    magnitudes = matrix * merged.kind.submatrix(piece.rows, piece.columns)
    if magnitudes.min() < 0 or np.count_nonzero(magnitudes) < np.count_nonzero(matrix):
        raise CertificateError(f"{name}M has a sign that Y does not have")
    total = Fraction(float(np.sqrt(piece.p.astype(np.float64)) @ (magnitudes @ np.sqrt(piece.q.astype(np.float64)))))
    del magnitudes
    total *= 1 - allowance(sum(matrix.shape), safety)
    return root_below(total**2 / squared_spectral_norm_above(matrix, safety))
