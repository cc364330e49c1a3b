"""The path of `device="cuda"`: on PyTorch's CPU tensors wherever PyTorch is installed, and on a GPU if there is one."""

import sys
from dataclasses import replace
from itertools import count
from time import monotonic

import numpy as np
import pytest

import signmat
from signmat import InputError, SignMatrix
from signmat.budget import Budget
from signmat.complexity.pipeline import solve
from signmat.complexity.settings import Settings
from signmat.constructions import disjointness, hadamard, planted, random
from signmat.solvers.device import CPU, Device, device_named
from signmat.solvers.driver import Stopping
from signmat.solvers.sdp import cone, native, splitting
from signmat.solvers.sdp.problem import Problem


@pytest.fixture(params=["cpu", "cuda"])
def device(request, monkeypatch):
    torch = pytest.importorskip("torch")
    if request.param == "cuda":
        return device_named("cuda") if torch.cuda.is_available() else pytest.skip("no GPU")

    def refuse(*_, **__):
        raise AssertionError("NumPy was handed a tensor, which fails on a GPU")

    monkeypatch.setattr(torch.Tensor, "__array__", refuse)
    return Device(pytest.importorskip("array_api_compat.torch"))


@pytest.mark.parametrize("tol", [1e-4, 1e-6])
@pytest.mark.parametrize(
    "matrix",
    [planted(40, 50), random(60, 30, observed=0.5), hadamard(12), disjointness(4), random(7, observed=0.7)],
    ids=repr,
)
def test_tensors_give_the_intervals_of_arrays(device, matrix, tol):
    for measure in ("mc", "tc"):
        on_tensors, on_arrays = (
            solve(measure, matrix, settings, Budget())
            for settings in (Settings(tol=tol, device=device), Settings(tol=tol))
        )
        assert on_tensors.status == "converged"
        assert max(on_tensors.lower, on_arrays.lower) <= min(on_tensors.upper, on_arrays.upper)
        assert signmat.check(on_tensors.certificate).ok


def test_both_splitting_methods_really_run_on_tensors(device, monkeypatch):
    kinds = set()
    for module in (splitting, cone):

        def advance(state, *arguments, original=module._State.advance, name=module.__name__):
            kinds.add((name, type(state.point).__name__))
            original(state, *arguments)

        monkeypatch.setattr(module._State, "advance", advance)
    monkeypatch.setattr(native, "interior_point", lambda problem: iter(()))
    monkeypatch.setattr(native, "_CONE_STEPS", 1)  # so that it takes over at the first chance
    sets = np.arange(64)
    assert solve("mc", SignMatrix(sets[:, None] & sets == 0), Settings(device=device), Budget()).status == "converged"
    assert kinds == {(splitting.__name__, "Tensor"), (cone.__name__, "Tensor")}


def test_a_step_waits_for_the_device_only_a_few_times(device, monkeypatch):
    import torch

    waits = count()
    for name in ("__bool__", "__float__", "__int__", "cpu", "item"):

        def counted(tensor, original=getattr(torch.Tensor, name)):  # noqa: B008
            next(waits)
            return original(tensor)

        monkeypatch.setattr(torch.Tensor, name, counted)
    steps = solve("mc", random(100, positive=0.05), Settings(device=device), Budget()).steps
    assert steps < next(waits) < 5 * steps


def test_without_the_extra_the_error_says_what_to_install(monkeypatch, command):
    monkeypatch.setitem(sys.modules, "array_api_compat.torch", None)
    status, out, err = command("analyze", "random:4", "--device", "cuda")
    assert (status, out) == (2, "")
    assert "install the gpu extra" in err


def test_without_a_gpu_the_error_says_so(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("torch").cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="finds no CUDA GPU"):
        signmat.max_complexity(random(4), device="cuda")


@pytest.mark.parametrize("calls", [0, 1, 12])
def test_a_full_gpu_leaves_the_interval_so_far(device, monkeypatch, calls):
    import torch

    made = count()

    def put(self, *arguments, original=Device.put):
        if self is device and next(made) >= calls:
            raise torch.cuda.OutOfMemoryError("CUDA out of memory")
        return original(self, *arguments)

    matrix = random(40)
    truth = signmat.max_complexity(matrix)
    monkeypatch.setattr(Device, "put", put)
    found = solve("mc", matrix, Settings(device=device), Budget())
    assert next(made) > calls
    assert found.lower <= truth.upper
    assert truth.lower <= found.upper


def test_tf32_is_off_during_a_search_and_as_it_was_afterwards(device, request):
    import torch

    products, seen = torch.backends.cuda.matmul, set()
    products.allow_tf32 = True
    request.addfinalizer(lambda: setattr(products, "allow_tf32", False))
    solve("mc", random(12), Settings(device=device, progress=lambda _: seen.add(is_tf32(products))), Budget())
    assert (seen, products.allow_tf32) == ({False}, True)


def is_tf32(products):
    return products.fp32_precision == "tf32" if hasattr(products, "fp32_precision") else products.allow_tf32


def test_a_faster_device_starts_a_search_that_the_host_has_no_time_for(monkeypatch):
    monkeypatch.setattr("signmat.budget._flops_per_second", lambda: 5e10)
    signs, budget = np.broadcast_to(np.int8(1), (8000, 8000)), Budget(monotonic() + 120)
    opening_steps = (next(native.native(Problem(signs, None, on), 1e-4, budget)) for on in (CPU, replace(CPU, lead=10)))
    reasons = [Stopping(1e-4, budget).stop_reason(0, 0, step.most_flops) for step in opening_steps]
    assert reasons == ["time_limit", None]
