"""Searching for a few columns whose chirotope formula a SAT solver refutes. Only its proof counts, never its word."""

from collections.abc import Generator
from itertools import combinations, count
from math import comb
from typing import Any, NamedTuple

import numpy as np

from signmat.certificates.rules.chirotope import Clauses, last_clauses, most_clauses
from signmat.certificates.rules.final_polynomials import MOST_IMAGES, MOST_POLYNOMIALS, MOST_TERMS, term_count
from signmat.certificates.rules.refutation import within_limits
from signmat.certificates.witnesses import FinalPolynomials, Refutation, Shattered
from signmat.matrix.kinds import Indices, Signs
from signmat.matrix.validation import Array
from signmat.solvers.search import Search, Step, lower_found, work
from signmat.solvers.sign_rank.column_sets import absent_patterns, can_count, tightest_sets
from signmat.solvers.sign_rank.final_polynomials import Polynomial, PolynomialFinder
from signmat.solvers.sign_rank.shattering import PatternCounter, distinct_rows, richest_columns
from signmat.solvers.sign_rank.state import RankState
from signmat.solvers.sign_rank.symmetries import column_symmetries


class _Effort(NamedTuple):
    clauses: int
    conflicts: int


# Restarts, by attempt: a good choice of columns is refuted early, so many short runs come with each long one.
_CHEAP, _USUAL, _COSTLY = _Effort(70_000, 3_000), _Effort(260_000, 15_000), _Effort(2_100_000, 40_000)
_EFFORTS = (_CHEAP, _CHEAP, _USUAL, _USUAL, _CHEAP, _CHEAP, _USUAL, _USUAL, _USUAL, _COSTLY)
_DISK_BLOCK = 4096
_POOL = 300
_STRAINED_POOL = 20
_SWAPS = 300
_SAMPLED_SUBSETS = 120
# On a narrow side so many sets are tried, if some set of rank + 1 columns lacks at most this part of the patterns.
_TIGHTEST, _NEARLY_SHATTERED = 4, 1 / 8
_CLAUSES_PER_STEP = 20_000
_CONFLICTS_PER_STEP = 400
# With polynomials: a proof of about the length that the checker takes, and what keeps each step short.
_MOST_CONFLICTS = 400_000
_MOST_ROWS = 4096
_MOST_PERMUTATIONS = 2000
_FEW_TERMS = 4000


def refutation(state: RankState, generator: np.random.Generator) -> Search:
    """Tries to refute the rank at the lower end. Ends when no side has a choice of columns left to try."""
    exhausted: set[tuple[int, bool]] = set()
    for attempt in count():
        rank = state.lower
        sides = [side for side in (False, True) if (rank, side) not in exhausted and _can_refute(state, side)]
        if not sides:
            return
        transposed, effort = sides[attempt % len(sides)], _EFFORTS[attempt % len(_EFFORTS)]
        view = state.view(transposed)
        pool = state.busiest_columns(transposed, _POOL)
        if state.strain and attempt // 2 % 2:  # where descent fails, the obstacle tends to be
            pool = np.argsort(-state.strain[not transposed], kind="stable")[:_STRAINED_POOL]
        signs = view[:, pool]
        # Past the size at which all rows differ, counting patterns cannot tell good columns from bad.
        seeds = min(len(pool), rank + int(generator.integers(1, 4)), max(len(signs).bit_length() + 1, 3), 9)
        richest, _ = yield from richest_columns(signs, seeds, _SWAPS, generator)
        chosen, answer, lemmas = yield from _attempt(signs, richest.tolist(), rank, effort, state, generator)
        if answer is False:
            yield from _refuted(view, pool[chosen], transposed, rank, lemmas)
        elif answer and len(chosen) == view.shape[1]:
            exhausted.add((rank, transposed))


def narrow_refutation(state: RankState, generator: np.random.Generator) -> Search:
    """On a side with few columns, it ranks all sets of them, and tries the best if some are nearly shattered."""
    transposed = state.signs.shape[0] < state.signs.shape[1]
    signs, rank = state.view(transposed), 0
    n, m = signs.shape
    while state.lower > rank:
        rank = state.lower
        if not (n >= 2**rank >= 4 and can_count(signs.shape, rank + 1)):
            return
        absent = yield from absent_patterns(signs, rank + 1)
        if absent.min() > _NEARLY_SHATTERED * 2**rank:
            return
        sizes = [k for k in range(rank + 1, m + 1) if _fits(n, k, rank, _CHEAP)] if absent.all() else [rank + 1]
        for columns in tightest_sets(absent, m, rank + 1, sizes[-1], _TIGHTEST) if sizes else ():
            everything = list(range(len(columns)))
            chosen, answer, lemmas = yield from _attempt(signs[:, columns], everything, rank, _CHEAP, state, generator)
            if answer is False:
                yield from _refuted(signs, columns[chosen], transposed, rank, lemmas)
            if state.lower > rank:
                break


def can_refute_from(rank: int) -> bool:
    return _fits(2**rank, rank + 4, rank, _COSTLY)


def refutation_from(state: RankState, transposed: bool, generator: np.random.Generator) -> Search:
    """One attempt on the rank at the lower end. It starts from the view's first columns, which lack few patterns."""
    view, rank = state.view(transposed), state.lower
    chosen, answer, lemmas = yield from _attempt(view, list(range(rank + 1)), rank, _COSTLY, state, generator)
    if answer is False:
        yield from _refuted(view, np.array(chosen), transposed, rank, lemmas)


def _refuted(view: Signs, columns: Indices, transposed: bool, rank: int, lemmas: Array) -> Search:
    part = view[:, columns]
    rows = distinct_rows(part, np.flatnonzero(np.count_nonzero(part, axis=1) > rank))
    sides_named = (columns, rows) if transposed else (rows, columns)
    if len(columns) == rank + 1:  # every pattern is there, which is simpler to say and to check
        yield lower_found(rank + 1, Shattered(*sides_named))
    else:
        witness = Refutation(*sides_named, np.array(transposed), np.array(rank), lemmas)
        yield from _submitted(witness, most_clauses(len(rows), len(columns), rank))


def polynomial_refutation(state: RankState, generator: np.random.Generator, *, only_if_quick: bool) -> Search:
    """Tries to refute the rank at the lower end on all columns of a narrow side, with final polynomials.

    It is quick if the relations are few, and the symmetries as many: each polynomial then rules out many models.
    At rank 2 every model has vectors, so there are no polynomials.
    """
    tried: set[tuple[int, bool]] = set()
    narrow_first = sorted((False, True), key=lambda side: state.view(side).shape[1])
    while sides := [side for side in narrow_first if (state.lower, side) not in tried]:
        rank, transposed = state.lower, sides[0]
        tried.add((rank, transposed))
        signs = state.view(transposed)
        n, m = signs.shape
        if not (3 <= rank < n <= _MOST_ROWS and _fits(n, m, rank, _COSTLY)):
            continue
        if not 0 < (terms := term_count(m, rank)) <= (_FEW_TERMS if only_if_quick else MOST_TERMS):
            continue
        symmetries = yield from column_symmetries(signs, _MOST_PERMUTATIONS, generator)
        if only_if_quick and len(symmetries) < terms // 3:
            continue
        if proof := (yield from _with_polynomials(signs, rank, symmetries, state, generator)):
            lemmas, polynomials = proof
            rows, columns = map(np.arange, state.signs.shape)
            witness = Refutation(rows, columns, np.array(transposed), np.array(rank), lemmas)
            if polynomials:
                sizes = np.array([len(polynomial.weights) for polynomial in polynomials])
                inequalities, weights = map(np.concatenate, zip(*polynomials, strict=True))
                witness = FinalPolynomials(
                    **vars(witness), sizes=sizes, inequalities=inequalities, weights=weights, permutations=symmetries
                )
            yield from _submitted(witness, most_clauses(n, m, rank))


def _with_polynomials(
    signs: Signs, rank: int, symmetries: Indices, state: RankState, generator: np.random.Generator
) -> Generator[Step, None, tuple[Array, list[Polynomial]] | None]:
    """Forbids each model by a polynomial and its images, until none is left. Returns the lemmas and the polynomials."""
    from pysat.solvers import Glucose4

    m = signs.shape[1]
    yield work(5e-3 + 4e-6 * term_count(m, rank))
    finder = PolynomialFinder(m, rank)
    polynomials: list[Polynomial] = []
    images = 0
    with Glucose4(with_proof=True) as solver:
        for k in range(rank + 1, m + 1):
            yield from _add_last_column(solver, signs[:, :k], rank)
        while answer := (yield from _solved(solver, _MOST_CONFLICTS)):
            yield work(finder.seconds)
            if state.lower > rank or not (found := finder.against(solver.get_model(), generator)):
                return None
            if not polynomials:
                yield from _add(solver, finder.definitions)
            polynomials.append(found)
            images += len(found.inequalities) * len(symmetries)
            if images > MOST_IMAGES or len(polynomials) > MOST_POLYNOMIALS:
                return None
            yield from _add(solver, finder.terms.forbidden(found.inequalities, symmetries))
        return None if answer is None else (_lemmas(solver), polynomials)


def _submitted(witness: Refutation, clauses: int) -> Search:
    checking = np.count_nonzero(witness.lemmas == 0) * clauses * 1e-9
    yield work(min(float(checking), 0.2))  # the check can be abandoned, so it need not fit the time left
    yield lower_found(int(witness.rank) + 1, witness)


def _can_refute(state: RankState, transposed: bool) -> bool:
    """With rank + 1 columns the formula says no more than shattering."""
    (n, m), rank = state.view(transposed).shape, state.lower
    return m >= rank + 2 and n > rank >= 2 and _fits(n, rank + 3, rank, _COSTLY)


def _fits(rows: int, columns: int, rank: int, effort: _Effort) -> bool:
    return most_clauses(rows, columns, rank) <= effort.clauses and within_limits(rows, columns, rank)


def _attempt(
    signs: Signs, chosen: list[int], rank: int, effort: _Effort, state: RankState, generator: np.random.Generator
) -> Generator[Step, None, tuple[list[int], bool | None, Array]]:
    """Adds columns to one solver while it can satisfy them. The answer is None for "unknown"."""
    from pysat.solvers import Glucose4

    n, m = signs.shape
    counter = PatternCounter(signs)
    answer: bool | None = None
    with Glucose4(with_proof=True) as solver:
        for k in range(rank + 1, m + 1):
            if state.lower > rank or not _fits(n, k, rank, effort):
                return chosen, None, np.zeros(1)
            while len(chosen) < k:
                chosen.append((yield from _most_constraining(counter, chosen, rank, generator)))
            yield from _add_last_column(solver, signs[:, chosen[:k]], rank)
            answer = yield from _solved(solver, effort.conflicts)
            if answer is not True:
                return chosen[:k], answer, _lemmas(solver) if answer is False else np.zeros(1)
    return chosen, answer, np.zeros(1)


def _add_last_column(solver: Any, signs: Signs, rank: int) -> Search:
    n, k = signs.shape
    yield work(1e-3 + comb(k - 1, rank) * (5e-5 + 6e-8 * n))
    for clauses in last_clauses(signs, rank):
        yield from _add(solver, clauses)


def _add(solver: Any, clauses: Clauses) -> Search:
    for start in range(0, len(clauses), _CLAUSES_PER_STEP):
        batch = clauses[start : start + _CLAUSES_PER_STEP]
        yield work(2e-6 * len(batch))
        solver.append_formula(zip(*batch.T.tolist(), strict=True))  # a list for each clause takes as long as adding it


def _solved(solver: Any, most_conflicts: int) -> Generator[Step, None, bool | None]:
    while (before := solver.accum_stats()["conflicts"]) < most_conflicts:
        solver.conf_budget(_CONFLICTS_PER_STEP)
        # Without expect_interrupt the solver takes over Ctrl-C, and cannot go on after it.
        answer: bool | None = solver.solve_limited(expect_interrupt=True)
        conflicts = solver.accum_stats()["conflicts"] - before
        yield work(1e-4 + conflicts * (2e-5 + 4e-10 * solver.nof_clauses()))
        if answer is not None:
            return answer
    return None


def _lemmas(solver: Any) -> Array:
    """Deletions are left out, since a clause more never harms a proof. The checker adds the empty lemma itself."""
    proof = solver.get_proof()
    # The solver does not say if its file was cut off. A disk that takes more now took all of it.
    with open(solver.prfile.fileno(), "ab", closefd=False) as stream:
        stream.write(b"\n" * _DISK_BLOCK)
    lines = [line for line in proof if not line.startswith("d") and line.strip() != "0"]
    return np.array(" ".join(lines).split() or ["0"], dtype=np.int32)


def _most_constraining(
    counter: PatternCounter, chosen: list[int], rank: int, generator: np.random.Generator
) -> Generator[Step, None, int]:
    """A set of rank + 1 columns must miss a pattern. The fewer it misses, the fewer signs its determinants can have."""
    size = min(rank, len(chosen))
    if comb(len(chosen), size) <= _SAMPLED_SUBSETS:
        subsets = [np.array(subset) for subset in combinations(chosen, size)]
    else:
        subsets = [generator.choice(chosen, size, replace=False) for _ in range(_SAMPLED_SUBSETS)]
    freedom = 1e-3 * np.asarray(generator.random(counter.columns))
    for subset in subsets:
        yield work(counter.seconds(size + 1))
        absent: Indices = 2**size - counter.with_each_column(subset)
        freedom += np.log(absent + 0.01)
    freedom[chosen] = np.inf
    return int(np.argmin(freedom))
