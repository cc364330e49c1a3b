import json

import numpy as np
import pytest

import signmat
from signmat.cli.main import main


@pytest.mark.parametrize("name", ["m.csv", "m.tsv", "m.txt", "m.npy", "m.mtx"])
def test_what_is_made_reads_back(tmp_path, name):
    assert main(["make", "signs:+?/?+", "-o", str(tmp_path / name)]) == 0
    np.testing.assert_array_equal(signmat.read(tmp_path / name).to_dense(), np.eye(2))


def test_without_a_file_the_matrix_is_described(capsys):
    assert main(["make", "hadamard:12", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["matrix"]["rows"] == 12


@pytest.mark.parametrize(
    ("spec", "name"), [("hadamard:6", "m.csv"), ("hadamard:4", "m.doc"), ("hadamard:4", "no/m.csv")]
)
def test_a_refusal_writes_nothing(tmp_path, capsys, spec, name):
    assert main(["make", spec, "-o", str(tmp_path / name)]) == 2
    assert capsys.readouterr().err.count("\n") == 1
    assert not list(tmp_path.iterdir())
