"""Cutting a graph into parts of a bounded size that keep its heavy edges inside, by multilevel label propagation."""

import math

import numpy as np
from scipy.sparse import csr_array

from signmat.matrix.kinds import Floats, Indices
from signmat.matrix.validation import Array
from signmat.solvers.compiled import compiled
from signmat.solvers.sparse.graph import Graph, Nodes, sums_by

_SWEEPS = 3
# Clusters grow by this factor from one level to the next, and end a little below a part, so that they can be packed.
_GROWTH = 3.0
_FULLEST_CLUSTER = 0.95


def partition(graph: Graph, nodes: Nodes, shares: Floats, side: float) -> list[Nodes]:
    """Parts of at most `side` squared cells. An edge weighs 1 / (A + B), for the stars' `shares` at its two ends."""
    n, m = graph.sides_of(nodes)
    if n * m <= side**2:
        return [nodes] if n and m else []
    rows, columns, side = *graph.split(nodes), float(side)  # an integer would have the loops compiled twice
    sizes = np.ones(len(nodes))
    if not graph.is_symmetric:  # a part may then have the shape of the whole, but not far from a square
        skew = min(max(math.sqrt(m / n), 4 / side), side / 4)
        sizes[rows], sizes[columns] = skew / 2, 1 / skew / 2
    edges = _weighted_edges(graph, nodes, shares)

    levels, limit = [], _FULLEST_CLUSTER * side / _GROWTH ** max(int(math.log(side / 2, _GROWTH)), 0)
    while limit < side:
        labels = np.unique(_propagated(edges, sizes, np.arange(len(sizes)), limit), return_inverse=True)[1]
        levels.append((edges, sizes, labels))
        edges, sizes, limit = _contracted(edges, labels), sums_by(labels, sizes), limit * _GROWTH
    order = np.argsort(-sizes, kind="stable")
    homes = np.empty(len(sizes), dtype=np.intp)
    homes[order] = _packed(sizes[order], side)
    while levels:
        edges, sizes, labels = levels.pop()
        homes = _propagated(edges, sizes, homes[labels], side)
    return [part for part in grouped(nodes, homes) if all(graph.sides_of(part))]


def grouped(items: Array, labels: Array, count: int = 0) -> list[Array]:
    """The items with the label 0, those with 1, and so on, each in their order."""
    return np.split(items[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels, minlength=count)))[:-1]


def _weighted_edges(graph: Graph, nodes: Nodes, shares: Floats) -> csr_array:
    edges = csr_array((graph.signs != 0, graph.neighbours, graph.starts), shape=(graph.size, graph.size))
    if len(nodes) < graph.size:
        edges = edges[nodes][:, nodes]
    shares = (shares[nodes] / shares[nodes].mean()).astype(np.float32)
    weights = edges.data / (np.repeat(shares, np.diff(edges.indptr)) + shares[edges.indices])
    return csr_array((weights, edges.indices.astype(np.int32), edges.indptr.astype(np.int32)), shape=edges.shape)


def _contracted(edges: csr_array, labels: Indices) -> csr_array:
    ends = np.repeat(labels.astype(np.int32), np.diff(edges.indptr)), labels.astype(np.int32)[edges.indices]
    cut = ends[0] != ends[1]
    return csr_array((edges.data[cut], (ends[0][cut], ends[1][cut])), shape=(labels.max() + 1,) * 2)


def _propagated(edges: csr_array, sizes: Floats, labels: Indices, limit: float) -> Indices:
    order = np.argsort(np.diff(edges.indptr), kind="stable")
    lists = edges.indptr.astype(np.int32, copy=False), edges.indices.astype(np.int32, copy=False), edges.data
    _propagate(*lists, order, sizes, labels, sums_by(labels, sizes), limit)
    return labels


@compiled
def _propagate(
    starts: Nodes,
    neighbours: Nodes,
    weights: Floats,
    order: Indices,
    sizes: Floats,
    labels: Indices,
    loads: Floats,
    limit: float,
) -> None:
    """Each node in turn joins the label that it has the most weight to, among those with room for it."""
    ties = np.zeros(len(loads), np.float32)
    for _ in range(_SWEEPS):
        for a in order:
            for edge in range(starts[a], starts[a + 1]):
                if neighbours[edge] != a:
                    ties[labels[neighbours[edge]]] += weights[edge]
            best, strongest = labels[a], ties[labels[a]]
            for edge in range(starts[a], starts[a + 1]):
                label = labels[neighbours[edge]]
                if ties[label] > strongest and loads[label] + sizes[a] <= limit:
                    best, strongest = label, ties[label]
                ties[label] = 0
            loads[labels[a]] -= sizes[a]
            loads[best] += sizes[a]
            labels[a] = best


@compiled
def _packed(sizes: Floats, limit: float) -> Indices:
    """Sizes descend. A bin takes the largest left while they fit, and then the smallest."""
    bins, large, small, current = np.empty(len(sizes), np.intp), 0, len(sizes) - 1, 0
    while large <= small:
        load = 0.0
        while large <= small and (load == 0 or load + sizes[large] <= limit):
            bins[large], load, large = current, load + sizes[large], large + 1
        while large <= small and load + sizes[small] <= limit:
            bins[small], load, small = current, load + sizes[small], small - 1
        current += 1
    return bins
