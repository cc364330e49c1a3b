import doctest
import importlib
import pkgutil

import pytest

import signmat

MODULES = [module.name for module in pkgutil.walk_packages(signmat.__path__, "signmat.") if "__" not in module.name]
HEAVY = ["cvxpy", "dask", "matplotlib", "networkx", "openpyxl", "pandas", "pysat", "scipy", "sklearn"]
COMMANDS = [
    *("analyze", "check", "read", "make", "embed", "score", "norms", "fit", "predict", "verify", "sweep", "bench"),
    *("bounds entries", "bounds coding", "bounds figures"),
]


def running(*words):
    return f"from signmat.cli.main import main; sys.exit(main({list(map(str, words))}))"


@pytest.mark.parametrize("words", [["--help"], ["--version"], ["bounds", "--help"]])
def test_help_loads_no_numerical_library(assert_loads, words):
    assert_loads(running(*words), "signmat.cli.main", never=["numpy", "signmat.cli.commands", *HEAVY])


def test_the_help_of_no_command_loads_a_heavy_library(assert_loads):
    code = f"""
from signmat.cli.main import main
for name in {COMMANDS}:
    try:
        status = main([*name.split(), "--help"])
    except SystemExit as end:
        status = end.code
    assert status == 0 and "signmat.cli.commands." + name.replace(" ", "_") in sys.modules, name
    assert not sys.modules.keys() & {HEAVY}, name
"""
    assert_loads(code, "signmat.cli.commands.bounds_figures", never=HEAVY)


def test_analyzing_a_spec_loads_no_other_command_and_no_heavy_library(assert_loads):
    never = ["signmat.cli.commands.verify", "charset_normalizer", *HEAVY]
    never += ["signmat.report.pages", "signmat.theorems", "signmat.certificates.export", "signmat.solvers.norms"]
    assert_loads(running("analyze", "hadamard:2"), "signmat.cli.commands.analyze", never=never)


def test_reading_a_table_loads_no_solver_and_no_heavy_library(assert_loads, tmp_path):
    (tmp_path / "zoo.csv").write_text("name,hair,legs,eggs\nbear,1,4,0\nbass,0,0,\n")
    code = running("read", tmp_path / "zoo.csv", "--drop", 3)
    assert_loads(code, "signmat.formats.tables.wide", never=["signmat.solvers", *HEAVY])


def test_checking_loads_no_solver(assert_loads, tmp_path):
    signmat.max_complexity([[1, 1], [1, -1]]).certificate.save(tmp_path / "c.npz")
    code = f"import signmat; signmat.check({str(tmp_path / 'c.npz')!r})"
    assert_loads(code, "signmat.certificates.checker", never=["signmat.solvers", "cvxpy"])


@pytest.mark.parametrize(("never", "said"), [("numpy", "numpy"), ("signmat.renamed", "does not exist")])
def test_the_assertion_that_a_module_is_not_loaded_can_fail(assert_loads, never, said):
    with pytest.raises(AssertionError, match=said):
        assert_loads("import numpy", "numpy", never=[never])


def test_every_public_name_resolves():
    for module in (signmat, signmat.bounds, signmat.complexity, signmat.report, signmat.theorems):
        assert [name for name in module.__all__ if not hasattr(module, name)] == []
    assert not hasattr(signmat, "absent")


def test_the_examples_in_docstrings_run():
    docstrings = (found for name in MODULES for found in doctest.DocTestFinder().find(importlib.import_module(name)))
    outcomes = [doctest.DocTestRunner(verbose=False).run(docstring) for docstring in docstrings if docstring.examples]
    assert sum(outcome.attempted for outcome in outcomes) > 10
    assert sum(outcome.failed for outcome in outcomes) == 0
