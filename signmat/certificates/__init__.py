"""Witnesses, the checker that turns them into bounds, and the certificate file. Nothing here imports a solver."""

from signmat.certificates.certificate import Certificate
from signmat.certificates.verdict import Verdict, check

__all__ = ["Certificate", "Verdict", "check"]
