"""A matrix with claimed intervals and their witnesses, and its layout as an .npz file."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from signmat.certificates.archive import load_arrays, save_arrays
from signmat.certificates.checker import ENDS, MEASURES, RULES, Bound, Bracket, End
from signmat.certificates.listed_cells import with_cells_filled, with_cells_listed
from signmat.certificates.rounding import first_place, is_ternary, require_real
from signmat.certificates.witnesses import Array, Witness
from signmat.errors import CertificateError, InputError
from signmat.files import PathLike
from signmat.matrix import SignMatrix
from signmat.matrix.storage import Dense

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """Claims about one matrix, each with its witness. `signmat.check` says whether they are proved."""

    matrix: SignMatrix
    _claims: Mapping[str, Bracket]

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The claimed ends of each measure."""
        return {measure: (claim.lower.value, claim.upper.value) for measure, claim in self._claims.items()}

    def save(self, path: PathLike) -> None:
        """Write an .npz file, whole or not at all."""
        matrix = self.matrix
        arrays: dict[str, Array] = {"format": np.array(FORMAT), "Y": matrix.to_dense()}
        texts = (matrix.row_labels, matrix.column_labels, matrix.conventions)
        for key, items in zip(_TEXT_KEYS, texts, strict=True):
            if items is not None:
                arrays[key] = np.array([str(item) for item in items], dtype=np.str_)
        for measure, claim in self._claims.items():
            for end, bound in zip(ENDS, (claim.lower, claim.upper), strict=True):
                arrays[f"{measure}_{end}"] = np.array(bound.value)
                arrays.update(zip(bound.witness.keys(measure), bound.witness.arrays(), strict=True))
        save_arrays(path, with_cells_listed(arrays))

    @classmethod
    def load(cls, path: PathLike) -> "Certificate":
        """Open a file without judging its claims. Raises `CertificateError` if a part is damaged or absent."""
        stored = load_arrays(path)
        _require_known_format(stored)
        arrays = with_cells_filled(stored)
        measures = [measure for measure in MEASURES if any(key.startswith(f"{measure}_") for key in arrays)]
        if not measures:
            raise CertificateError("the file claims no interval")
        matrix = _take_matrix(arrays)
        claims = {measure: Bracket(*(_take_bound(arrays, measure, end) for end in ENDS)) for measure in measures}
        if unknown := sorted(set(arrays) - {"format"}):
            # Passing over them would look like vouching for them.
            raise CertificateError(f"the file holds {', '.join(unknown)}, which no claim uses")
        return cls(matrix, claims)

    def __repr__(self) -> str:
        return f"Certificate({self.matrix.shape[0]} x {self.matrix.shape[1]}: {', '.join(self._claims)})"


_TEXT_KEYS = ("row_labels", "column_labels", "conventions")


def _require_known_format(arrays: Mapping[str, Array]) -> None:
    number = arrays.get("format")
    if number is None or number.shape != () or number.dtype.kind not in "iu" or number < 1:
        raise CertificateError("format is absent or not a format number, so this is no signmat certificate")
    if number > FORMAT:
        raise InputError(f"the certificate has format {number}, and this signmat reads up to {FORMAT}; upgrade signmat")


def _take(arrays: dict[str, Array], key: str) -> Array:
    if key not in arrays:
        raise CertificateError(f"{key} is absent")
    return arrays.pop(key)


def _take_matrix(arrays: dict[str, Array]) -> SignMatrix:
    signs = _take(arrays, "Y")
    require_real("Y", signs, (None, None))
    if signs.dtype.kind == "b":
        raise CertificateError("Y is boolean, so False could be -1 or missing")
    if not is_ternary(signs):
        raise CertificateError(f"Y is not +1, -1 or 0 at {first_place(~np.isin(signs, (-1, 0, 1)))}")
    if not signs.any():
        raise CertificateError("Y has no observed entry")
    texts = []
    for key, length in zip(_TEXT_KEYS, (*signs.shape, None), strict=True):
        items = arrays.pop(key, None)
        if items is not None and (not _is_text(items) or length not in (None, len(items))):
            raise CertificateError(f"{key} is not a list of texts that fits Y, whose shape is {signs.shape}")
        texts.append(None if items is None else tuple(items.tolist()))
    return SignMatrix._of(Dense(signs.astype(np.int8)), texts[0], texts[1], texts[2] or ())


def _is_text(items: Array) -> bool:
    if items.dtype.kind != "U" or items.ndim != 1:
        return False
    return bool(items.view(f"{items.dtype.byteorder}u4").max(initial=0) <= sys.maxunicode)


def _take_bound(arrays: dict[str, Array], measure: str, end: End) -> Bound:
    value = _take(arrays, f"{measure}_{end}")
    require_real(f"{measure}_{end}", value, ())
    if measure == "dc" and value.dtype.kind not in "iu":
        raise CertificateError(f"dc_{end} is not a whole number")
    kinds: list[type[Witness]] = list(RULES[measure, end])
    kind = next((kind for kind in kinds if any(key in arrays for key in kind.keys(measure))), kinds[-1])
    number = int(value) if measure == "dc" else float(value)
    return Bound(number, kind(*(_take(arrays, key) for key in kind.keys(measure))))
