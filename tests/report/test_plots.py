import os
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import networkx
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import signmat
from signmat import report
from signmat.cli.products import PLOT
from signmat.constructions import from_spec, hadamard, triangular
from signmat.report.seriation import revealing_order
from signmat.theorems import gaps
from tests.theorems.proving import LAB

SIGNS = [[1, 1, -1, 1], [1, -1, 1, None], [-1, 1, 1, 1], [1, 1, 1, -1]]
LABELS = ["$\\frac{$", "<b>&\x1b[0m\n", "日本語", "x" * 500]


@pytest.fixture(scope="module")
def analysis():
    return signmat.analyze(signmat.SignMatrix(SIGNS, row_labels=LABELS), null=2, samples=100)


def picture_of(ax):
    return np.asarray(ax.images[0].get_array())


@pytest.fixture(scope="module")
def subjects(analysis):
    fits = signmat.fit_ranks(SIGNS, [1, 2])
    return {
        report.plot_matrix: analysis.matrix,
        report.plot_hinge_curve: signmat.hinge_curve(hadamard(4), max_norms=[1, 2], trace_norms=[1, 2]),
        report.plot_intervals: analysis,
        report.plot_weights: analysis.explanation.cells,
        report.plot_embedding: signmat.embed(SIGNS),
        report.plot_convergence: analysis,
        report.plot_entry_bounds: analysis.bounds,
        report.plot_rank_fits: fits,
        report.plot_ideal_points: fits.ranks[2],
        report.plot_dc_against_mc: gaps.dc_against_mc(LAB),
        report.plot_tc_against_mc: gaps.tc_against_mc(LAB),
        report.plot_mc_against_dc: gaps.mc_against_dc(LAB),
    }


def test_each_plot_draws_on_the_axes_that_it_is_given(subjects):
    assert {plot.__name__ for plot in subjects} == {name for name in report.__all__ if name.startswith("plot_")}
    for (plot, subject), ax in zip(subjects.items(), Figure().subplots(len(subjects)), strict=True):
        assert plot(subject, ax=ax) is ax
        assert ax.has_data()


@pytest.mark.filterwarnings("error::UserWarning", "ignore:Glyph")
def test_each_plot_fits_one_column_of_a_paper(subjects):
    for plot, subject in subjects.items():
        figure = Figure(figsize=(3.4, 2.6), layout="constrained")
        ax = plot(subject, ax=figure.add_subplot())
        figure.draw_without_rendering()
        left, bottom, right, top = figure.get_tightbbox().extents
        assert (min(left, bottom) > -0.02, right < 3.42, top < 2.62) == (True, True, True), plot.__name__
        assert ax.get_position().width > 0.35, plot.__name__
        assert min(text.get_size() for text in figure.findobj(Text) if text.get_text()) >= 6


def test_a_pdf_embeds_truetype_fonts(subjects, tmp_path):
    report.save_plot(report.plot_dc_against_mc(subjects[report.plot_dc_against_mc]), tmp_path / "plot.pdf")
    content = (tmp_path / "plot.pdf").read_bytes()
    assert (b"/FontFile2" in content, b"/Type3" in content) == (True, False)


def test_a_command_draws_at_the_size_that_is_asked_for(command, tmp_path, caplog):
    words = ("bounds", "entries", "--shape", "99x99", "--samples", 500, "--rank", 2)
    report.save_plot(Figure(), tmp_path / "plot.eps")  # an earlier plot is replaced; fonts would take seconds
    assert command(*words, "--plot", tmp_path / "plot.eps", "--plot-size", "3.5x2.5")[0] == 0
    assert PLOT.resembles(str(tmp_path / "plot.eps"))
    content = (tmp_path / "plot.eps").read_text()
    assert ("%%BoundingBox: 0 0 252 180" in content, "/FontType 42" in content, caplog.text) == (True, True, "")
    assert "add --plot" in command(*words, "--plot-size", "3x3")[2]
    for size in ("3", "3x1", "nanx3", "3x3x3"):
        assert "is no size" in command(*words, "--plot", tmp_path / "plot.eps", "--plot-size", size)[2]


@pytest.mark.parametrize("spec", ["triangular:3@power:2", "hamming:3", "adjacency:petersen"])
def test_the_page_keeps_the_order_of_a_construction(spec, monkeypatch, tmp_path):
    drawn = []
    monkeypatch.setattr("signmat.report.pages.frame.figure", lambda figure, *_: drawn.append(figure.axes[0]))
    monkeypatch.setattr("signmat.report.pages.analysis._embedding", lambda _: None)
    for matrix in (from_spec(spec), signmat.SignMatrix(from_spec(spec).to_dense())):
        report.save_report(signmat.analyze(matrix, measures="tc"), tmp_path / "page.html")
        is_kept = np.array_equal(picture_of(drawn[0])[..., 0] < 0.5, matrix.to_dense() > 0)
        assert is_kept == (bool(matrix.conventions) and not spec.startswith("adjacency"))
        drawn.clear()


@pytest.mark.filterwarnings("error")
def test_labels_stay_text_in_every_format(analysis, tmp_path):
    ax = report.plot_matrix(analysis.matrix)
    for ending, magic in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}.items():
        report.save_plot(ax, tmp_path / f"plot.{ending}")
        assert (tmp_path / f"plot.{ending}").read_bytes().startswith(magic)
    texts = set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert {"$\\frac{$", "<b>&\\x1b[0m\\n", "日本語", "x" * 18 + ".."} <= texts


def test_the_picture_is_the_matrix_and_needs_no_colour():
    lightness = picture_of(report.plot_matrix(SIGNS, ordered=False)) @ [0.2126, 0.7152, 0.0722]
    signs = signmat.SignMatrix(SIGNS).to_dense()
    assert lightness[signs == 1].max() + 0.3 < lightness[signs == -1].min()
    assert lightness[signs == -1].max() + 0.1 < lightness[signs == 0].min()


def test_the_labels_follow_the_order():
    signs = np.random.default_rng(0).choice([-1, 1], (9, 7))
    ax = report.plot_matrix(signs)
    rows, columns = ([int(tick.get_text()) - 1 for tick in axis.get_ticklabels()] for axis in (ax.yaxis, ax.xaxis))
    assert rows != sorted(rows)
    assert np.array_equal(picture_of(ax)[..., 0] < 0.5, signs[np.ix_(rows, columns)] > 0)


def test_a_large_matrix_is_a_small_picture_in_which_one_entry_shows():
    signs = -np.ones((3000, 2999), dtype=np.int8)
    signs[1500, 2998] = 1
    picture = picture_of(report.plot_matrix(signs, ordered=False))
    assert max(picture.shape) <= 360
    assert np.argwhere(picture[..., 0] < 0.1).tolist() == [[1500 // 9, 2998 // 9]]


def test_the_order_finds_a_shuffled_staircase():
    generator = np.random.default_rng(0)
    signs = generator.permutation(generator.permutation(triangular(60).to_dense()), axis=1)
    ordered = signs[np.ix_(*revealing_order(signmat.SignMatrix(signs)))]
    assert max(np.count_nonzero(np.diff(ordered, axis=axis), axis=axis).max() for axis in (0, 1)) == 1


def test_the_order_keeps_the_communities_of_a_graph_together():
    order = np.random.default_rng(0).permutation(48)
    edges = networkx.to_numpy_array(networkx.connected_caveman_graph(8, 6), nodelist=order.tolist())
    rows, columns = revealing_order(signmat.SignMatrix(edges))
    assert np.array_equal(rows, columns)
    assert np.count_nonzero(np.diff(order[rows] // 6)) == 7


def test_the_order_puts_the_empty_lines_of_a_sparse_matrix_last():
    signs = -np.ones((9, 12))
    signs[[4, 7, 7], [2, 2, 10]] = 1
    rows, columns = revealing_order(signmat.SignMatrix(signs))
    assert (set(rows[:2]), rows[2:].tolist()) == ({4, 7}, [0, 1, 2, 3, 5, 6, 8])
    assert (set(columns[:2]), columns[2:].tolist()) == ({2, 10}, [0, 1, 3, 4, 5, 6, 7, 8, 9, 11])


def test_the_plane_separates_two_blocs():
    generator = np.random.default_rng(0)
    signs = np.outer(np.repeat([1, -1], 10), generator.choice([-1, 1], 20)) * generator.choice(
        [1] * 19 + [-1], (20, 20)
    )
    first = report.plot_embedding(signmat.max_complexity(signs, tol=0.01)).collections[0].get_offsets()[:, 0]
    assert abs(np.sign(first) @ np.repeat([1, -1], 10)) == 20


def test_an_interval_sits_between_its_extremes():
    places = [
        report.plot_intervals(signmat.max_complexity(matrix)).lines[1].get_xdata()
        for matrix in (hadamard(4), np.ones((4, 4)), np.kron(hadamard(2).to_dense(), np.ones((2, 2))))
    ]
    assert np.ravel(places) == pytest.approx([1, 1, 0, 0, 2**0.5 - 1, 2**0.5 - 1])


def test_convergence_is_drawn_from_recorded_progress():
    steps = []
    result = signmat.max_complexity(SIGNS, progress=steps.append)
    gaps = report.plot_convergence(steps).lines[0].get_ydata()
    assert gaps[0] > 0.1
    assert gaps[-1] == pytest.approx(result.gap, abs=1e-9)


@pytest.mark.parametrize("name", ["plot_intervals", "plot_weights", "plot_embedding", "plot_convergence"])
def test_a_plot_says_what_it_takes(name):
    with pytest.raises(signmat.InputError, match=r"give|fill"):
        getattr(report, name)(SIGNS)


def test_printing_an_analysis_loads_no_plotting_and_no_bounds(assert_loads):
    code = (
        "import signmat; from signmat.cli.main import main; assert main(['analyze', 'hadamard:2']) == 0;"
        "signmat.analyze([[1, 1], [1, -1]])._repr_html_()"
    )
    assert_loads(code, "signmat.report.analysis", never=["matplotlib", "signmat.bounds", "signmat.learning"])


def test_printing_a_verdict_loads_no_solver(assert_loads, tmp_path):
    signmat.max_complexity([[1, 1], [1, -1]]).certificate.save(tmp_path / "c.npz")
    code = f"from signmat.cli.main import main; sys.exit(main(['check', {str(tmp_path / 'c.npz')!r}]))"
    assert_loads(code, "signmat.report.proofs", never=["signmat.solvers"])


def test_the_ceiling_is_never_written_below_the_interval():
    patterns = 1 - 2 * (np.arange(8)[:, None] >> np.arange(3) & 1)
    texts = [text.get_text() for text in report.plot_intervals(signmat.max_complexity(patterns)).texts]
    assert texts == ["1", "1.7321", "mc: 1.732 to 1.7321"]


ODD_SETTINGS = {"image.origin": "lower", "text.usetex": True, "text.parse_math": False, "figure.facecolor": "black"}
ODD_SETTINGS |= {"font.size": 30, "axes.grid": True, "savefig.bbox": "tight", "svg.image_inline": False}


def test_every_function_that_draws_sets_the_style():
    assert all(hasattr(getattr(report, name), "__wrapped__") for name in report.__all__ if name.startswith("plot_"))


def test_plots_and_pages_ignore_the_settings_of_the_user(tmp_path):
    analysis = signmat.analyze(signmat.SignMatrix(SIGNS, row_labels=LABELS), measures="dc")
    files = []
    for settings in ({}, ODD_SETTINGS):
        with matplotlib.rc_context(settings):
            report.save_plot(report.plot_matrix(analysis.matrix), tmp_path / "plot.png")
            matplotlib.rcParams["font.family"] = "serif" if settings else "sans-serif"
            report.save_report(analysis, tmp_path / "page.html")
            assert all(matplotlib.rcParams[name] == value for name, value in settings.items())
        files.append([(tmp_path / name).read_bytes() for name in ("plot.png", "page.html")])
    assert [first == second for first, second in zip(*files, strict=True)] == [True, True]


def test_on_the_axes_of_the_user_only_the_meaning_is_fixed():
    with matplotlib.rc_context(ODD_SETTINGS | {"text.usetex": False, "text.color": "pink"}):
        ax = report.plot_matrix(SIGNS, ax=Figure().add_subplot())
    assert (ax.images[0].origin, ax.get_legend().get_texts()[0].get_color()) == ("upper", "pink")


@pytest.mark.parametrize(("backend", "left"), [("no_such_back_end", "None"), ("svg", "svg")])
def test_no_back_end_is_needed_and_that_of_the_user_is_kept(backend, left, tmp_path):
    script = (
        "import sys; from signmat.report import plot_matrix, save_plot; save_plot(plot_matrix([[1]]), sys.argv[1]);"
        "import matplotlib; print(matplotlib.rcParams._get_backend_or_none())"
    )
    command = [sys.executable, "-c", script, tmp_path / "plot.svg"]
    done = subprocess.run(command, env=os.environ | {"MPLBACKEND": backend}, capture_output=True, text=True)
    assert (done.stdout.strip(), done.returncode) == (left, 0)


@pytest.mark.parametrize("rank", [1, 2])
def test_the_vectors_of_a_fit_at_one_rank_can_be_drawn(rank):
    fit = signmat.fit_ranks([[1, 1, -1], [1, -1, 1], [-1, 1, 1], [1, 1, 1]], [rank]).ranks[rank]
    assert [len(points.get_offsets()) for points in report.plot_embedding(fit).collections] == [4, 3]
