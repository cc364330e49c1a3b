"""An order of the rows and the columns in which a matrix's structure shows. It serves the eye, and proves nothing."""

import numpy as np

from signmat.matrix.cell_list import LISTED_ABOVE
from signmat.matrix.kinds import Floats, Indices, Signs
from signmat.matrix.sign_matrix import SignMatrix

_DIRECTIONS = 16
_POWER_STEPS = 4
# Clustering holds all distances between rows.
_MOST_CLUSTERED = 4000
# Where the marked entries are rarer than this, they are the edges of a graph, which has communities.
_SPARSE = 0.06
_SPARSE_FOR_A_GRAPH = 0.2
_MOST_EDGES, _MOST_NODES = 100_000, 60_000


def is_graph(matrix: SignMatrix) -> bool:
    """Whether row i and column i are one thing."""
    n, m = matrix.shape
    if n != m or matrix.row_labels != matrix.column_labels:
        return False
    cells = matrix._kind.listed().cells
    rows, columns = cells.rows.astype(np.int64), cells.columns.astype(np.int64)
    return np.array_equal(
        np.sort((rows * n + columns) * 3 + cells.values), np.sort((columns * n + rows) * 3 + cells.values)
    )


def is_ordered_by_degree(matrix: SignMatrix) -> bool:
    """Where finding communities would take too long, and the dense form is too large."""
    return (
        matrix._kind.size > LISTED_ABOVE and matrix._kind.background is not None and not _has_communities(matrix, False)
    )


def revealing_order(matrix: SignMatrix) -> tuple[Indices, Indices]:
    """Similar rows come together, and similar columns, or else the fullest come first. A graph has one order."""
    if is_ordered_by_degree(matrix):
        cells = matrix._kind.listed().cells
        degrees = (
            np.bincount(cells.rows, minlength=cells.shape[0]),
            np.bincount(cells.columns, minlength=cells.shape[1]),
        )
        return np.argsort(-degrees[0], kind="stable"), np.argsort(-degrees[1], kind="stable")
    if _has_communities(matrix, graph := is_graph(matrix)):
        cells = matrix._kind.listed(0 if matrix.missing > matrix.observed else -1).cells
        marked = cells.values != 0
        return _by_communities(matrix.shape, cells.rows[marked], cells.columns[marked], graph)
    signs = matrix.to_dense()
    rows = _by_likeness(signs)
    return rows, rows if graph else _by_likeness(signs.T)


def ordering_seconds(matrix: SignMatrix) -> float:
    """About how long `revealing_order` takes."""
    if is_ordered_by_degree(matrix):
        return 0.0
    return 4e-5 * _marked(matrix) if _has_communities(matrix, False) else 2e-7 * matrix._kind.size


def _marked(matrix: SignMatrix) -> int:
    return matrix.observed if matrix.missing > matrix.observed else matrix.positive


def _has_communities(matrix: SignMatrix, graph: bool) -> bool:
    most = min(_MOST_EDGES, (_SPARSE_FOR_A_GRAPH if graph else _SPARSE) * matrix._kind.size)
    return 0 < _marked(matrix) <= most and sum(matrix.shape) <= _MOST_NODES


def leading_directions(points: Floats, count: int) -> Floats:
    """Orthonormal columns along which the rows spread most, the widest first, by subspace iteration."""
    width = min(count + 8, *points.shape)
    basis = np.random.default_rng(0).standard_normal((points.shape[1], width)).astype(points.dtype)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(points.T @ np.linalg.qr(points @ basis)[0])[0]
    directions = basis @ np.linalg.svd(points @ basis, full_matrices=False)[2][:count].T
    # A singular vector's sign is the library's whim, and the picture should not depend on it.
    return directions * np.where(directions.sum(axis=0) < 0, -1, 1).astype(points.dtype)


def _by_likeness(signs: Signs) -> Indices:
    """The leaves of Ward's tree, with the two branches of each fork in the order of the first principal component."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import pdist

    centred = signs.astype(np.float32)
    centred -= centred.sum(axis=0) / np.maximum(np.count_nonzero(signs, axis=0), 1).astype(np.float32)
    centred *= signs != 0
    points = centred @ leading_directions(centred, _DIRECTIONS)
    if not 2 < len(points) <= _MOST_CLUSTERED:
        return np.argsort(-points[:, 0], kind="stable")
    branches = {row: np.array([row]) for row in range(len(points))}
    for fork, pair in enumerate(linkage(pdist(points), "ward")[:, :2].astype(int).tolist(), len(points)):
        branches[fork] = np.concatenate(sorted(map(branches.pop, pair), key=lambda rows: -points[rows, 0].mean()))
    return branches.popitem()[1]


def _by_communities(shape: tuple[int, int], rows: Indices, columns: Indices, graph: bool) -> tuple[Indices, Indices]:
    """Louvain's communities, the largest first, and within each the busiest nodes first. Empty lines come last."""
    import networkx

    n, m = shape
    ends = rows, columns if graph else columns + n
    linked = np.union1d(*ends)
    network = networkx.empty_graph(linked.tolist())
    network.add_edges_from(zip(ends[0].tolist(), ends[1].tolist(), strict=True))
    communities = sorted(networkx.community.louvain_communities(network, seed=0), key=len, reverse=True)
    nodes = np.array([node for nodes in communities for node in sorted(nodes, key=lambda v: (-network.degree[v], v))])
    nodes = np.concatenate([nodes, np.setdiff1d(np.arange(n if graph else n + m), linked)])
    return (nodes, nodes) if graph else (nodes[nodes < n], nodes[nodes >= n] - n)
