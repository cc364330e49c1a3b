"""Named sign matrices, and the spec strings that name them."""

from signmat.constructions.combinations import padded, tensor_power
from signmat.constructions.hadamard_matrices import hadamard, paley, sylvester
from signmat.constructions.random_matrices import planted, random
from signmat.constructions.specs import from_spec
from signmat.constructions.triangular_matrices import triangular

__all__ = ["from_spec", "hadamard", "padded", "paley", "planted", "random", "sylvester", "tensor_power", "triangular"]
