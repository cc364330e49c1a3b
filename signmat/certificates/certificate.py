"""A labelled matrix with claimed intervals and their witnesses; its file; and proving its claims again."""

import os
from collections.abc import Callable, Hashable, Mapping
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any

from signmat.certificates.archive import Archive, save_arrays
from signmat.certificates.claims import Claims, Failure, Intervals, Texts, claimed_measures, require_outline
from signmat.certificates.witnesses import Obstruction, Witness
from signmat.errors import CertificateError, InputError
from signmat.files import PathLike, written_whole
from signmat.matrix.kinds import Dense, Distance, Kind, Listed, Power, Real, Xor
from signmat.matrix.real_matrix import Matrix, RealMatrix
from signmat.matrix.sign_matrix import SignMatrix
from signmat.matrix.summary import matrix_json, places_json
from signmat.matrix.tensor_power import TensorPower
from signmat.matrix.xor_matrix import XorMatrix
from signmat.memory import require_memory
from signmat.version import JSON_FORMAT

_require_room = partial(require_memory, way_out="use a larger machine")

# The class in which users get each kind, from the kind, the labels and the conventions.
_LABELLED: Mapping[type[Kind], Callable[[Any, Texts, Texts, tuple[str, ...]], Matrix]] = {
    Dense: SignMatrix._of,
    Listed: SignMatrix._of,
    Power: lambda kind, *texts: TensorPower(SignMatrix._of(kind.factor, *texts), kind.exponent, texts[2]),
    Xor: XorMatrix._of,
    Distance: XorMatrix._of,
    Real: lambda kind, *texts: RealMatrix._of(kind.floats, *texts),
}


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """Claims about one matrix, each with its witness. `signmat.check` says whether they are proved."""

    matrix: Matrix
    _claims: Intervals

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The claimed ends of each measure."""
        return {measure: (lower.value, upper.value) for measure, (lower, upper) in self._claims.items()}

    def save(self, path: PathLike) -> None:
        """Write an .npz file, whole or not at all."""
        matrix = self.matrix
        texts = map(_as_texts, (matrix._base.row_labels, matrix._base.column_labels, matrix.conventions))
        save_arrays(path, Claims(matrix._kind, self._claims, *texts).to_arrays())

    def save_checker(self, path: PathLike) -> None:
        """Write a Python program that checks this certificate's file, and needs only NumPy."""
        from signmat.certificates.export.script import checking_script

        script = checking_script(self.matrix._kind, self._claims)
        with written_whole(path) as stream:
            stream.write(script.encode())

    @classmethod
    def load(cls, path: PathLike) -> "Certificate":
        """Open a file without judging its claims. Raises `CertificateError` if a part is damaged or absent."""
        name = os.fspath(path)
        with Archive(path) as archive:
            if "tie_sign" in archive and not claimed_measures(archive):
                raise InputError(f"{name!r} is a model, which claims nothing; it is for 'signmat predict'")
            _require_room(require_outline(archive.headers, archive), f"opening {name!r}", at_least=True)
            kind, intervals, rows, columns, conventions = Claims.read(archive, _require_room)
        return cls(_LABELLED[type(kind)](kind, rows, columns, conventions or ()), intervals)

    def __repr__(self) -> str:
        return f"Certificate({self.matrix.shape[0]} x {self.matrix.shape[1]}: {', '.join(self._claims)})"


@dataclass(frozen=True)
class Verdict:
    """The outcome of `check`. It is true if every claim is proved.

    `exact` holds the value of each measure whose two witnesses prove the very same number.
    """

    certificate: Certificate | None
    failures: tuple[Failure, ...]
    exact: Mapping[str, Fraction] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The claimed intervals of which both ends were proved."""
        failed = {failure.part.split()[0] for failure in self.failures}
        claimed = self.certificate.intervals if self.certificate else {}
        return {measure: ends for measure, ends in claimed.items() if measure not in failed}

    def to_dict(self) -> dict[str, Any]:
        """What `signmat check --json` prints."""
        certificate = self.certificate
        document: dict[str, Any] = matrix_json(certificate.matrix) if certificate else {"format": JSON_FORMAT}
        document |= {"ok": self.ok, "failures": [asdict(failure) for failure in self.failures]}
        document |= {measure: ends_json(*ends, self.exact.get(measure)) for measure, ends in self.intervals.items()}
        if certificate and "dc" in document:
            document["dc"]["obstruction"] = obstruction_json(certificate._claims["dc"][0].witness, certificate.matrix)
        return document

    def __bool__(self) -> bool:
        return self.ok


def check(certificate: Certificate | PathLike) -> Verdict:
    """Prove every claim of a certificate, or of a certificate file, without any solver.

    A claim that is not proved is a failure in the verdict, not an exception. A file that cannot be opened, or is no
    .npz file at all, raises `InputError`.

    >>> import signmat
    >>> check(signmat.max_complexity([[1, 1], [1, -1]]).certificate).ok
    True
    """
    if not isinstance(certificate, Certificate | str | os.PathLike):
        raise InputError(f"cannot check {certificate!r:.60}; pass a path, or a result's certificate attribute")
    if not isinstance(certificate, Certificate):
        try:
            certificate = Certificate.load(certificate)
        except CertificateError as error:
            return Verdict(None, (Failure("file", str(error)),))
    return Verdict(certificate, *Claims(certificate.matrix._kind, certificate._claims).judged(_require_room))


def ends_json(lower: float, upper: float, exact: Fraction | None) -> dict[str, Any]:
    return {"lower": lower, "upper": upper} | ({} if exact is None else {"exact": str(exact)})


def obstruction_json(witness: Witness, matrix: Matrix) -> dict[str, Any] | None:
    """The rows and columns that force dc's lower end. None if that is 1, which needs no reason."""
    if not isinstance(witness, Obstruction):
        return None
    return {"method": witness.PREFIX.removesuffix("_")} | places_json(witness.rows, witness.columns, matrix)


def _as_texts(items: tuple[Hashable, ...] | None) -> Texts:
    return None if items is None else tuple(map(str, items))
