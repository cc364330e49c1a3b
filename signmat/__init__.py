"""Sign rank, max complexity and trace complexity of sign matrices, as proved intervals."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from signmat.errors import CertificateError, InputError, SignmatError, TooLargeError

if TYPE_CHECKING:
    from signmat import complexity, constructions
    from signmat.analysis import Analysis, analyze
    from signmat.certificates import Certificate, check
    from signmat.complexity import (
        Embedding,
        Result,
        Status,
        dimensional_complexity,
        embed,
        max_complexity,
        trace_complexity,
    )
    from signmat.formats import read, write
    from signmat.matrix import SignMatrix

__version__ = "0.1.0"

__all__ = [
    "Analysis",
    "Certificate",
    "CertificateError",
    "Embedding",
    "InputError",
    "Result",
    "SignMatrix",
    "SignmatError",
    "Status",
    "TooLargeError",
    "analyze",
    "check",
    "complexity",
    "constructions",
    "dimensional_complexity",
    "embed",
    "max_complexity",
    "read",
    "trace_complexity",
    "write",
]

# The layers load on first use, so that `signmat --help` imports neither NumPy nor SciPy.
_LAYERS = {
    "matrix": ("SignMatrix",),
    "certificates": ("Certificate", "check"),
    "constructions": (),
    "formats": ("read", "write"),
    "complexity": (
        "Embedding",
        "Result",
        "Status",
        "dimensional_complexity",
        "embed",
        "max_complexity",
        "trace_complexity",
    ),
    "analysis": ("Analysis", "analyze"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for layer, names in _LAYERS.items():
            if name == layer or name in names:
                module = import_module(f"signmat.{layer}")
                return module if name == layer else getattr(module, name)
        raise AttributeError(f"module 'signmat' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
