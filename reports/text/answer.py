"""What a run found, in plain words. The terminal, the report and the notebook all open with it."""

from __future__ import annotations

from collections.abc import Iterator

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.scoreboard import BASELINE, Comparison
from rehang.harness.evaluation.verdicts import NEGLIGIBLE, TOO_FEW, UNCLEAR
from rehang.harness.store.read_run import Run
from rehang.reports.findings import PLACEBO, Effect, Findings
from rehang.reports.text.conventions import convention_answer
from rehang.reports.text.pooled import pooled_answer
from rehang.reports.text.table import NAMED, Change, cell_text, is_missing, joined

MISLEADING = 0.5
"""Points by which the score against transformed gold must flatter to earn a warning."""
VARIED = {
    "size": "Share of the training set",
    "tag-noise": "Rate of tagging errors",
    "arc-noise": "Rate of wrong arcs in training",
}
_AT_LEVEL = {
    "size": "with {} of the training set",
    "tag-noise": "with {} of the tags wrong",
    "arc-noise": "with {} of the training arcs wrong",
}


def level_text(level: float) -> str:
    return f"{100 * level:.4g}%"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def setting(run: Run) -> str:
    """What was scored, and how."""
    if run.treebanks:
        return f"{run.treebank}, each trained and scored by itself: {joined(run.treebanks)}."
    found = Findings(run)
    words = counted(found.words[ALL], "word")
    words += "" if run.about["punctuation"] else " without punctuation"
    if run.kind == "score":
        return f"{counted(len(found.systems), 'system')} scored on {words} of {run.treebank}."
    parsers, tags = (", ".join(run.accuracy[column].unique()) for column in ("parser", "tags"))
    fewest, most = (int(n) for n in run.accuracy["seeds"].agg(["min", "max"]))
    seeds = ("" if fewest == most else f"{fewest} to ") + counted(most, "seed")
    gold = "each annotation's own gold" if run.kind == "compare" else "the original gold"
    return (
        f"{run.treebank}: {words} scored on {found.place}, against {gold}. "
        f"Parser: {parsers}. Tags: {tags}. {seeds}."
    )


def answer(run: Run) -> list[str]:
    """The main finding, then those that qualify it."""
    if run.treebanks:
        return pooled_answer(run)
    found = Findings(run)
    if run.kind == "advise" and "conclusion" in run.about:
        return [run.about["conclusion"], *_decisions(run)]
    if run.kind == "curve":
        return list(_slopes(run))
    tested = Findings(run, list(run.about["splits"])[-1])
    if run.kind == "compare" and found.pairs:
        return [*convention_answer(found), *_local(found)]
    if not found.pairs:
        return list(_levels(tested))
    return [*_verdicts(found), *_local(found), *_cautions(found), *_levels(tested)]


def _change(effect: Effect, metric: str = "UAS") -> str:
    delta, interval = map(cell_text, effect.cells()[:2])
    return f"{delta} {metric} ({interval})"


def _levels(found: Findings) -> Iterator[str]:
    references = dict.fromkeys(pair.reference for pair in found.pairs)
    baselines = [name for name in found.systems if name.variant == BASELINE]
    for name in list(references or baselines or found.systems)[:NAMED]:
        uas, las = (found.scores[name, ALL, metric].score for metric in ("uas", "las"))
        if found.words[ALL]:
            yield (
                f"{_called(found.label(name))} gives {uas:.2f}% of the words their right head "
                f"(UAS), and {las:.2f}% their right head and label (LAS){found.where}."
            )
        else:
            yield "No words were scored."


def _called(label: str) -> str:
    return "The baseline" if label == BASELINE else label


def _verdicts(found: Findings) -> Iterator[str]:
    overall = {pair: found.effects[pair, ALL, "uas"] for pair in found.pairs}
    clear = [pair for pair, effect in overall.items() if effect.is_clear]
    clear.sort(key=lambda pair: (overall[pair].delta < 0, -abs(overall[pair].delta)))
    for verdict in ("better", "worse"):
        pairs = [pair for pair in clear if overall[pair].verdict == verdict]
        for pair in pairs[:NAMED]:
            system, reference = map(found.label, pair)
            reference = "the baseline" if reference == BASELINE else reference
            labelled = found.effects[pair, ALL, "las"]
            yield (
                f"{system} is {verdict} than {reference}: {_change(overall[pair])}, "
                f"and {_change(labelled, 'LAS')}."
            )
        if rest := pairs[NAMED:]:
            yield f"Also {verdict}: {joined([found.pair_label(pair) for pair in rest])}."
    others = [pair for pair in found.pairs if pair not in clear and not _is_placebo(pair)]
    if idle := [pair for pair in others if overall[pair].verdict == NEGLIGIBLE]:
        names = joined([found.pair_label(pair) for pair in idle])
        yield f"Negligible, with UAS within {overall[idle[0]].margin:g} points: {names}."
    if unclear := [pair for pair in others if overall[pair].verdict == UNCLEAR]:
        names = joined([found.pair_label(pair) + _more_words(overall[pair]) for pair in unclear])
        yield f"This much data cannot decide on UAS for {names}."
    if not (clear or idle or unclear):
        tested = any(effect.verdict != TOO_FEW for effect in overall.values())
        yield "Only the placebo was tried." if tested else "There are too few words to compare."
    labelled_only = {pair: found.effects[pair, ALL, "las"] for pair in others}
    if changes := [
        f"{found.pair_label(p)} by {_change(e, 'LAS')}"
        for p, e in labelled_only.items()
        if e.is_clear
    ]:
        yield f"With the labels counted, the score does change: {joined(changes)}."


def _more_words(effect: Effect) -> str:
    needed = effect.more_words
    return "" if is_missing(needed) else f" (about {needed:,.0f} more words would)"


def _is_placebo(pair: Comparison) -> bool:
    return pair.system.variant == PLACEBO and pair.reference.variant == BASELINE


def _local(found: Findings) -> Iterator[str]:
    effects = [
        (pair, construction, effect)
        for pair in found.pairs
        for construction in found.concerns(pair.system)
        if (effect := found.effects[pair, construction, "uas"]).is_clear
    ]
    for pair, construction, effect in sorted(effects, key=lambda found: found[2].p)[:NAMED]:
        yield (
            f"On {construction} ({counted(found.words[construction], 'word')}), "
            f"{found.pair_label(pair)} is {effect.verdict}: {_change(effect)}, and "
            f"{_change(found.effects[pair, construction, 'las'], 'LAS')}."
        )


def _cautions(found: Findings) -> Iterator[str]:
    flattered = []
    for pair in found.pairs:
        effect = found.effects[pair, ALL, "uas"]
        if _is_placebo(pair):
            yield (
                f"{found.label(pair.system)} only reorders the training sentences, and shows what "
                f"chance alone does: {_change(effect)}."
            )
        elif pair.system in found.before_undo and pair.reference in found.before_undo:
            seeming = found.before_undo[pair.system][0] - found.before_undo[pair.reference][0]
            if seeming - max(effect.delta, 0) >= MISLEADING:
                seems, real = (cell_text(Change(change)) for change in (seeming, effect.delta))
                flattered.append(f"{found.pair_label(pair)} ({seems}, really {real})")
    if flattered:
        yield f"Scoring against transformed gold would flatter {joined(flattered)}."


def _decisions(run: Run) -> Iterator[str]:
    choices = run.advice.drop_duplicates("choice")
    openings = {
        "work-around": "Worth working around",
        "keep": "Keep as they are",
        "no-evidence": "Not enough evidence",
    }
    for decision, opening in openings.items():
        if names := choices.loc[choices["decision"] == decision, "choice"].tolist():
            yield f"{opening}: {', '.join(names)}."
    if names := choices.loc[choices["convention_decision"] == "adopt", "choice"].tolist():
        yield f"Easier to parse under another convention: {', '.join(names)}."


def _slopes(run: Run) -> Iterator[str]:
    curve = run.curve[(run.curve["construction"] == ALL) & (run.curve["metric"] == "uas")]
    vary = curve["vary"].iloc[0]
    lines = curve.groupby(["parser", "tags", "variant"], sort=False)
    for name, line in list(lines)[:NAMED]:
        ends = line.sort_values("level", ascending=vary != "size").iloc[[0, -1]]
        start, end = (
            f"{score:.2f}% {_AT_LEVEL[vary].format(level_text(level))}"
            for level, score in zip(ends["level"], ends["score"], strict=True)
        )
        whose = f"For {'/'.join(map(str, name))}, " if lines.ngroups > 1 else ""
        yield f"{whose}UAS goes from {start} to {end}."
    found = Findings(run)
    effects = [found.effects[pair, ALL, "uas"] for pair in found.pairs]
    clear = sum(effect.is_clear for effect in effects)
    levels = counted(len(effects), "level")
    yield f"At {clear} of {levels}, UAS differs measurably from the run on the data as it is."
