import io
from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from rehang import RehangError, plot
from rehang.cli.main import main

KINDS = ["accuracy", "effects", "heatmap", "confusions"]


def texts(figure):
    """Each text that is drawn, with its box."""
    FigureCanvasAgg(figure).draw()
    (ax,) = figure.axes
    found = [*ax.texts, ax.xaxis.label, ax.yaxis.label]
    found += ax.get_legend().get_texts() if ax.get_legend() else []
    for axis in (ax.xaxis, ax.yaxis):
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
        found += [label for place, label in ticks if low <= place <= high]
    return [(text.get_text(), text.get_window_extent()) for text in found if text.get_text()]


@pytest.mark.parametrize(("width", "inches"), [("column", 3.03), ("page", 6.3)])
@pytest.mark.parametrize(
    ("run", "kind"), [*((r, k) for r in ("contest", "ablation") for k in KINDS), ("curve", "curve")]
)
def test_labels_stay_inside_and_apart(request, run, kind, width, inches):
    figure = plot(request.getfixturevalue(run), kind, width=width)
    assert figure.get_figwidth() == inches
    boxes = texts(figure)
    for text, box in boxes:
        assert all(figure.bbox.padded(1).contains(x, y) for x, y in box.corners()), text
    for (one, a), (other, b) in combinations(boxes, 2):
        assert not a.padded(-1).overlaps(b.padded(-1)), (one, other)


@pytest.mark.parametrize("kind", ["accuracy", "effects", "confusions"])
@pytest.mark.parametrize("run", ["contest", "ablation"])
def test_a_column_has_three_ticks_or_more(request, run, kind):
    (ax,) = plot(request.getfixturevalue(run), kind, width="column").axes
    low, high = ax.get_xlim()
    assert sum(low <= tick <= high for tick in ax.get_xticks()) >= 3


def test_a_handful_of_words_is_drawn_only_if_named(contest):
    def rows(constructions):
        (ax,) = plot(contest, constructions=constructions).axes
        return [label.get_text() for label in ax.get_yticklabels()]

    assert "relation:case (1)" not in rows("relations")
    assert rows("relation:case") == ["relation:case (1)"]


def test_the_dots_and_intervals_are_those_of_the_table(ablation):
    chosen = ["numerals", "all"]
    figure = plot(ablation, "accuracy", metric="las", constructions=chosen, variants="numeral-head")
    rows = ablation.accuracy.query("variant == 'numeral-head' and metric == 'las'")
    rows, (ax,) = rows.set_index("construction").loc[chosen], figure.axes
    assert list(ax.lines[0].get_xdata()) == list(rows["score"])
    ends = np.array(ax.collections[0].get_segments())[:, :, 0]
    assert ends.tolist() == rows[["low", "high"]].to_numpy().tolist()
    assert [t.get_text() for t in ax.get_yticklabels()] == [
        f"{name} ({words:,})" for name, words in rows["words"].items()
    ]


def test_effects_are_drawn_by_verdict(contest):
    (ax,) = plot(contest, "effects").axes
    rows = contest.effects.query("construction == 'all' and metric == 'uas'")
    assert [t.get_text() for t in ax.get_legend().get_texts()] == list(rows["verdict"])
    assert [line.get_xdata()[0] for line in ax.lines[1:]] == list(rows["delta"])


def test_a_construction_without_words_is_not_drawn_as_zero(contest):
    (ax,) = plot(contest, constructions=["all", "flat"], variants="good").axes
    assert [text.get_text() for text in ax.texts] == ["no data"]
    assert np.isnan(ax.lines[0].get_xdata()[1])


@pytest.mark.parametrize("kind", KINDS)
def test_a_callers_axes_are_used_and_formulas_stay_text(contest, kind):
    figure = Figure(figsize=(12, 5))
    left, right = figure.subplots(1, 2)
    assert plot(contest, kind, constructions="relations", ax=right) is figure
    assert right.has_data() and not left.has_data() and figure.get_figheight() == 5
    figure.savefig(io.BytesIO(), format="png", dpi=30)  # A label read as a formula would raise.


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_the_command_writes_the_same_bytes_twice(ablation, tmp_path, suffix):
    files = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for file in files:
        main_ok("plot", ablation.folder, "-k", "effects", "--width", "column", "-o", file)
    assert files[0].read_bytes() == files[1].read_bytes()
    assert suffix.encode() in files[0].read_bytes()[:200].lower()
    assert b"Date" not in files[0].read_bytes()


def main_ok(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    assert not stopped.value.code


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "efects"}, "Did you mean 'effects'"),
        ({"metric": "clas"}, "Unknown metric"),
        ({"variants": "numeral-haed"}, "Did you mean 'numeral-head'"),
        ({"constructions": "numeral"}, "Did you mean 'numerals'"),
        ({"kind": "effects", "variants": "baseline"}, "nothing was compared"),
        ({"kind": "curve"}, "no curve"),
        ({"width": "wide"}, "Unknown width"),
        ({"width": 0}, "inches wide"),
        ({"split": "dev"}, "Unknown split"),
        ({"out": "figure.docx"}, r"\.png, \.svg or \.pdf"),
    ],
)
def test_bad_choices_are_explained(ablation, options, message):
    with pytest.raises(RehangError, match=message):
        plot(ablation, **options)


def test_an_audit_has_no_figures(audited):
    with pytest.raises(RehangError, match="ablate, advise, compare, curve or score"):
        plot(audited[0])
