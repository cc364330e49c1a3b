"""An analysis for the terminal: its results, how they compare with shuffles, and what noise may do to them."""

import shlex
from collections.abc import Mapping

from signmat.analysis.analysis import Analysis
from signmat.analysis.ceilings import ceiling_sentence
from signmat.analysis.shuffles import Shuffles, shuffles_heading, shuffles_table
from signmat.certificates.outward import number_text
from signmat.matrix.cell_list import LISTED_ABOVE
from signmat.report.explanation import describe_explanation
from signmat.report.matrix import describe_matrix
from signmat.report.results import describe_result, margin_text
from signmat.report.terminal import aligned, verbose_adds, wrapped
from signmat.text import printable


def describe_analysis(analysis: Analysis, name: str, *, verbose: bool = False) -> str:
    results = [describe_result(result, verbose=verbose) for result in analysis.results]
    parts = [describe_matrix(analysis.matrix, name, verbose=verbose)]
    if verbose:
        from signmat.report.standing import describe_gaps

        parts += [*results, _describe_hardness(analysis), describe_gaps(analysis.standing)]
    else:
        parts += ["\n".join(results), wrapped(_meaning(analysis))]
    if analysis.null:
        parts.append(describe_shuffles(analysis.null))
    if analysis.bounds:
        from signmat.report.entry_bounds import describe_entry_bounds

        parts.append(describe_entry_bounds(analysis.bounds, verbose=verbose))
    closing = [describe_noise(analysis, name) if verbose or ceiling_sentence(analysis.results) else ""]
    if not verbose:
        closing.append(verbose_adds("how each end is proved, what makes the matrix hard, and the gaps"))
    return "\n\n".join(filter(None, [*parts, "\n".join(filter(None, closing))]))


def _meaning(analysis: Analysis) -> str:
    """What the upper ends say can be done, in one sentence."""
    mc, dc = analysis.mc, analysis.dc
    ways = []
    if dc:
        count = f"{dc.upper:,}" if dc.upper < 10**15 else number_text(dc.upper, 4, upward=True)
        ways.append(f"in {count} dimension{'s' * (dc.upper != 1)} (dc)")
    if mc:
        ways.append(f"with a margin of {margin_text(mc)} (1 / mc)")
    if not ways:
        return "tc is the least average squared length of vectors that get every sign right by 1 or more."
    return f"Row and column vectors can get every sign right {', or '.join(ways)}."


def _describe_hardness(analysis: Analysis) -> str:
    if not (explanation := analysis.explanation):
        return ""
    return describe_explanation(explanation, "it" if explanation.result.matrix is analysis.matrix else "its factor")


def describe_shuffles(null: Mapping[str, Shuffles]) -> str:
    table = aligned(shuffles_table(null), left=(0, 1, 2, 6), indent="    ")
    return "\n".join([shuffles_heading(null), table, *(f"    {remark}" for remark in shuffles_remarks(null))])


def shuffles_remarks(null: Mapping[str, Shuffles]) -> list[str]:
    remarks = ["A shuffle counts as harder or easier only if its proved interval lies wholly above or below."]
    if any(len(shuffles.intervals) < shuffles.asked for shuffles in null.values()):
        done = ", ".join(f"{len(shuffles.intervals):,} for {measure}" for measure, shuffles in null.items())
        remarks.append(f"Time, memory or Ctrl-C cut the run short, so fewer shuffles were measured: {done}.")
    return remarks


def describe_noise(analysis: Analysis, name: str) -> str:
    """The closing words of an analysis. There are none where no sign could be to blame."""
    ceilings = ceiling_sentence(analysis.results)
    if analysis.matrix._kind.held_as:
        return ceilings or ""
    if ceilings:
        advice = "Noise alone can do that. To allow wrong signs, run this, with any reading options:"
        return f"{ceilings} {advice}\n    {fit_command(name)}"
    if any(result.measure != "tc" and result.upper == 1 for result in analysis.results):
        return ""
    reference = "; --null 20 compares with shuffles" if suggests_shuffles(analysis) else ""
    return f"These measures count noise too: 'signmat fit --ranks 1..4' allows wrong signs{reference}."


def suggests_shuffles(analysis: Analysis) -> bool:
    """Not of a large matrix, since each shuffle holds all of its cells."""
    return not analysis.null and analysis.matrix._kind.size <= LISTED_ABOVE


def fit_command(name: str) -> str:
    return f"signmat fit {printable(shlex.quote(name))} --ranks 1..4"
