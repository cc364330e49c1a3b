"""The memory check that every construction makes before it builds."""

from decimal import Decimal

from signmat.memory import require_memory


def require_room(rows: int, columns: int, *, bytes_per_cell: int = 4) -> None:
    size = " x ".join(f"{side:,}" if side < 10**15 else f"{Decimal(side):.1e}" for side in (rows, columns))
    require_memory(bytes_per_cell * rows * columns, f"building a {size} matrix", "choose a smaller size")
