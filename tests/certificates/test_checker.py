"""The checker as a whole: it alone makes bounds, serves every kind of matrix, and stands alone with NumPy."""

import ast
import json
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import signmat
from signmat import CertificateError, SignMatrix, TensorPower, TooLargeError, complexity
from signmat.certificates.checker import ClaimedValue, derive, prove
from signmat.certificates.rules.table import measure_named
from signmat.certificates.witnesses import AnyEntry, Factors, Forster, OddCycle, Shattered, SignChanges
from signmat.constructions import hadamard, random
from signmat.matrix.kinds import KINDS, Dense, Listed, Real

PACKAGE = Path(signmat.__file__).parent
SAMPLES = sorted((Path(__file__).parent / "samples").glob("*.npz"))


def files_with(found, names):
    """Only a file whose text has one of the names is parsed."""
    sources = {path.relative_to(PACKAGE).as_posix(): path.read_text() for path in PACKAGE.rglob("*.py")}
    naming = {file: text for file, text in sources.items() if any(name in text for name in names)}
    assert len(naming) > 1
    return {file for file, text in naming.items() if any(map(found, ast.walk(ast.parse(text))))}


def calls(node, name):
    return isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == name


def test_only_the_checker_makes_a_proved_value():
    assert files_with(lambda node: calls(node, "ProvedValue"), ["ProvedValue"]) == {"certificates/checker.py"}


def test_only_the_tables_branch_on_the_kind():
    kinds = {kind.__name__ for kind in KINDS} | {"TensorPower"}

    def named_in(node):
        return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}

    def branches(node):
        if isinstance(node, ast.MatchClass | ast.Compare) or calls(node, "isinstance") or calls(node, "issubclass"):
            return bool(kinds & named_in(node))
        return False

    assert branches(ast.parse("isinstance(matrix, Dense | Listed)").body[0].value)
    assert files_with(branches, kinds) == set()


@pytest.fixture(scope="module")
def huge():
    """A billion nodes, among which some far apart hold a Hadamard matrix."""
    places, (rows, columns) = np.arange(4) * 10**8, np.nonzero(hadamard(4).to_dense() > 0)
    return Listed.of((10**9, 10**9), places[rows], places[columns], np.ones(len(rows), dtype=np.int8), -1), places


def test_an_obstruction_is_proved_on_a_matrix_that_could_never_be_built(huge):
    kind, places = huge
    assert prove("dc", "lower", kind, AnyEntry()).value == 1
    assert prove("dc", "lower", kind, OddCycle(places[:2], places[:2])).value == 2
    assert prove("dc", "lower", kind, Shattered(places, places[:3])).value == 3
    assert prove("dc", "lower", kind, Forster(places, places, np.ones(4), np.ones(4), np.ones((4, 4)))).value == 3
    with pytest.raises(CertificateError, match="patterns"):
        prove("dc", "lower", kind, Shattered(places, places[:3] + 1))


def test_a_dense_witness_for_such_a_matrix_is_refused_from_its_size(huge, tmp_path):
    ends = ClaimedValue(1, AnyEntry()), ClaimedValue(1, SignChanges(np.arange(1), np.ones(1), np.array(False)))
    signmat.Certificate(SignMatrix._of(huge[0]), {"dc": ends}).save(tmp_path / "c.npz")
    assert signmat.Certificate.load(tmp_path / "c.npz").matrix.positive == 10
    with pytest.raises(TooLargeError, match="checking a 1,000,000,000 x 1,000,000,000 matrix"):
        signmat.check(tmp_path / "c.npz")


def test_a_measure_of_signs_has_no_rule_for_real_numbers():
    with pytest.raises(CertificateError, match="measure of signs"):
        prove("mc", "upper", Real(np.ones((1, 1))), Factors(np.ones((1, 1)), np.ones((1, 1))))


@pytest.mark.parametrize(
    "measure",
    [
        complexity.max_norm,
        complexity.trace_norm,
        complexity.nu_norm,
        complexity.dual_max_norm,
        complexity.infinity_to_one_norm,
        complexity.approximate_max_norm,
        lambda Y: complexity.approximate_max_norm(Y, 1.5),
        complexity.discrepancy,
        lambda Y: signmat.fewest_errors(Y, 2),
    ],
)
def test_the_other_measures_of_a_power_are_those_of_the_built_matrix(measure, tmp_path):
    power = TensorPower(SignMatrix([[1, 1, -1], [1, -1, 1]]), 2)
    result, built = measure(power), measure(SignMatrix(power))
    assert (result.lower, result.upper, result.rule) == (built.lower, built.upper, None)
    assert result._witnessed.shape == power.shape
    result.certificate.save(tmp_path / "c.npz")
    assert signmat.check(tmp_path / "c.npz").intervals == {result.measure: (built.lower, built.upper)}


@pytest.mark.parametrize(
    ("measure", "end", "premise", "premise_end"),
    [
        ("discrepancy", "lower", signmat.max_complexity, "lower"),
        ("discrepancy", "lower", signmat.trace_complexity, "upper"),
        ("nu_norm", "lower", complexity.max_norm, "upper"),
        ("infinity_to_one_norm", "lower", complexity.dual_max_norm, "lower"),
        ("errors1", "upper", lambda Y: signmat.fewest_errors(Y, 2), "upper"),
        ("errors2", "lower", lambda Y: signmat.fewest_errors(Y, 1), "lower"),
    ],
)
def test_no_end_is_derived_where_no_theorem_gives_it(measure, end, premise, premise_end):
    matrix = random(4)
    with pytest.raises(CertificateError, match="does not follow"):
        derive(measure, end, matrix._kind, getattr(premise(matrix)._bracket, premise_end))


def test_an_end_serves_no_other_matrix_and_no_other_measure():
    mc, other = signmat.max_complexity(hadamard(4))._bracket, signmat.max_complexity([[1]])
    with pytest.raises(CertificateError, match="does not follow"):
        derive("discrepancy", "upper", other.matrix._kind, mc.lower)
    with pytest.raises(CertificateError, match="does not follow"):
        derive("mc", "lower", TensorPower(other.matrix, 2)._kind, mc.lower)
    for stranger in (mc.lower, signmat.trace_complexity(other.matrix)._bracket.lower):
        with pytest.raises(CertificateError, match="another measure or another matrix"):
            other._bracket.tightened(stranger)


@pytest.mark.parametrize("measure", ["mc", "tc", "dc", "errors1", "discrepancy", "nu_norm"])
def test_a_rule_serves_both_kinds_that_a_file_does_not_keep_apart(measure):
    assert all((Dense in rule.kinds) == (Listed in rule.kinds) for rule in measure_named(measure).rules)


def test_factors_too_wide_to_check_are_refused_from_their_size(monkeypatch):
    monkeypatch.setattr("signmat.memory.free_memory", lambda: 10**9)
    wide = np.broadcast_to(np.int8(1), (2, 10**8))
    ends = ClaimedValue(1, AnyEntry()), ClaimedValue(10**8, Factors(wide, wide))
    with pytest.raises(TooLargeError, match="checking a 2 x 2 matrix"):
        signmat.check(signmat.Certificate(SignMatrix(np.ones((2, 2))), {"dc": ends}))


def test_the_modules_of_the_contract_check_every_sample_with_numpy_alone(tmp_path):
    contracts = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    (modules,) = (contract["source_modules"] for contract in contracts if contract.get("id") == "checker")
    for module in modules:
        place = PACKAGE.parent / module.replace(".", "/")
        for source in place.glob("*.py") if place.is_dir() else [place.with_suffix(".py")]:
            copy = tmp_path / source.relative_to(PACKAGE.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(source.read_bytes())
    for installed in Path(np.__file__).parents[1].glob("numpy*"):
        (tmp_path / installed.name).symlink_to(installed)
    forged = dict(np.load(SAMPLES[-1]))
    np.savez(tmp_path / "forged.npz", **forged | {"mc_lower": forged["mc_upper"] * 1.001})
    script = (
        "import json, sys, numpy; from signmat.certificates.claims import Claims\n"
        "for path in sys.argv[1:]:\n"
        "    claims = Claims.read(numpy.load(path), has_room := lambda *_: None)\n"
        "    print(json.dumps([failure.part for failure in claims.judged(has_room).failures]))"
    )
    # Without site-packages, nothing can be imported but the copies, NumPy and the standard library.
    command = [sys.executable, "-E", "-S", "-c", script, *SAMPLES, "forged.npz"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr == ""
    assert list(map(json.loads, done.stdout.splitlines())) == [[]] * len(SAMPLES) + [["mc lower"]]
