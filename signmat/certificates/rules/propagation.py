"""Checking that clauses cannot be satisfied, from a list of lemmas, by reverse unit propagation.

A lemma follows from the clauses and the lemmas before it if, with its literals false, setting the last open literal of
a clause true, again and again, leaves some clause with none. The empty lemma comes last. Many lemmas are checked at
once, each in its own bit (its lane) of every word.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from signmat.certificates.rules.chirotope import Clauses
from signmat.matrix.kinds import Indices

_Words: TypeAlias = NDArray[np.uint64]

_LANES = 2048
# Literals in a chunk: its words then stay in the cache, and what it implies helps the next chunk of the same sweep.
_CHUNK_LITERALS = 16384


class _Chunk(NamedTuple):
    """A column of `slots` is a clause. Literal v has slot 2v and -v has slot 2v + 1; slot 0 pads, and is false."""

    slots: Indices
    lemmas: Indices | None  # each clause's place among the lemmas, unless it is given


def first_unproved(
    clauses: Sequence[Clauses], lemmas: NDArray[np.int64], variables: int, spend: Callable[[int], None]
) -> int | None:
    """The place of a lemma that does not follow, or None if the clauses are refuted.

    `lemmas` holds literals, with 0 after each lemma. `spend` is told the work ahead, in words, and may raise.
    """
    ends = np.append(np.flatnonzero(lemmas == 0), len(lemmas))  # with the empty lemma
    starts = np.append(0, ends[:-1] + 1)
    slots = _slots(np.append(lemmas, 0))
    given = [chunk for group in clauses for chunk in _given_chunks(group)]
    learned: list[_Chunk] = []
    lanes, is_open = ends[:0], np.ones((2 * variables + 2, 0), dtype=bool)
    for first in range(0, len(ends), _LANES):
        lemmas = np.arange(first, min(first + _LANES, len(ends)))
        learned += _lemma_chunks(slots, starts, ends, lemmas)
        assumed = np.ones((len(is_open), len(lemmas)), dtype=bool)
        assumed[0] = False
        for lane, lemma in enumerate(lemmas):
            assumed[slots[starts[lemma] : ends[lemma]], lane] = False
        lanes, is_open = np.concatenate([lanes, lemmas]), np.concatenate([is_open, assumed], axis=1)
        # A sweep for a few lanes costs much for each, so they wait for the next lemmas, if there are any.
        while len(lanes) > (_LANES // 8 if first + _LANES < len(ends) else 0):
            words = _packed(is_open)
            waiting = _unpacked(_sweep(words, lanes, [*given, *learned][::-1], spend), len(lanes))
            after = _unpacked(words, len(lanes))
            waiting &= (after[0::2] | after[1::2]).all(axis=0)  # a variable with neither value is a conflict too
            if (stuck := waiting & (after == is_open).all(axis=0)).any():
                return int(lanes[np.argmax(stuck)])
            lanes, is_open = lanes[waiting], after[:, waiting]
    return None


def _sweep(is_open: _Words, lanes: Indices, chunks: Sequence[_Chunk], spend: Callable[[int], None]) -> _Words:
    """Propagates through every clause once, closing literals in place. Returns the lanes still without a conflict."""
    width = is_open.shape[1]
    from_lane = _packed(~np.tri(len(lanes) + 1, len(lanes), -1, dtype=bool))
    waiting = from_lane[0].copy()
    for slots, lemmas in chunks:
        spend(slots.size * (width + 2) + 2000 * len(slots))
        one, no_true = is_open.take(slots[0], axis=0), is_open.take(slots[0] ^ 1, axis=0)
        two = np.zeros_like(one)
        for place in slots[1:]:
            no_true &= is_open.take(place ^ 1, axis=0)
            literal = is_open.take(place, axis=0)
            two |= one & literal
            one |= literal
        # A clause acts where it has at most one open literal and no true one. A lemma acts only on later lemmas.
        acts = no_true & ~two & waiting
        if lemmas is not None:
            acts &= from_lane[np.searchsorted(lanes, lemmas, side="right")]
        clause, word = np.divmod(np.flatnonzero(acts != 0), width)
        acting = acts[clause, word]
        np.bitwise_and.at(waiting, word, ~(acting & ~one[clause, word]))
        if not waiting.any():
            break
        literals = slots.take(clause, axis=1)
        implied = is_open.take(literals * width + word) & acting
        np.bitwise_and.at(is_open.reshape(-1), ((literals ^ 1) * width + word).ravel(), ~implied.ravel())
    return waiting


def _slots(literals: NDArray[np.signedinteger]) -> Indices:
    return 2 * np.abs(literals).astype(np.intp) + (literals < 0)


def _given_chunks(clauses: Clauses) -> Iterator[_Chunk]:
    size = max(1, _CHUNK_LITERALS // clauses.shape[1])
    for start in range(0, len(clauses), size):
        yield _Chunk(np.ascontiguousarray(_slots(clauses[start : start + size]).T), None)


def _lemma_chunks(slots: Indices, starts: Indices, ends: Indices, lemmas: Indices) -> Iterator[_Chunk]:
    """Lemmas of like length go together, so that little is padding."""
    lemmas = lemmas[np.argsort(starts[lemmas] - ends[lemmas], kind="stable")]
    while lemmas.size:
        length = max(1, int(ends[lemmas[0]] - starts[lemmas[0]]))
        taken, lemmas = np.split(lemmas, [max(1, _CHUNK_LITERALS // length)])
        yield _Chunk(slots[np.minimum(starts[taken] + np.arange(length)[:, None], ends[taken])], taken)


def _packed(bits: NDArray[np.bool_]) -> _Words:
    padded = np.zeros((len(bits), -(-bits.shape[1] // 64) * 64), dtype=bool)
    padded[:, : bits.shape[1]] = bits
    return np.packbits(padded, axis=1).view(np.uint64)


def _unpacked(words: _Words, count: int) -> NDArray[np.bool_]:
    return np.unpackbits(words.view(np.uint8), axis=-1, count=count).astype(bool)
