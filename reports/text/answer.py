"""What a run found, in plain words. The terminal, the report and the notebook all open with it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.scoreboard import BASELINE, Comparison
from rehang.harness.store.read_run import Run
from rehang.reports.findings import PLACEBO, Effect, Findings
from rehang.reports.text.table import Change, cell_text

NAMED = 5
"""A sentence names this many variants, and counts the rest."""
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
    found = Findings(run)
    words = counted(found.words[ALL], "word")
    words += "" if run.about["punctuation"] else " without punctuation"
    if run.kind == "score":
        return f"{counted(len(found.systems), 'system')} scored on {words} of {run.treebank}."
    parsers, tags = (", ".join(run.accuracy[column].unique()) for column in ("parser", "tags"))
    fewest, most = (int(n) for n in run.accuracy["seeds"].agg(["min", "max"]))
    seeds = ("" if fewest == most else f"{fewest} to ") + counted(most, "seed")
    return (
        f"{run.treebank}: {words} scored on {found.place}, against the original gold. "
        f"Parser: {parsers}. Tags: {tags}. {seeds}."
    )


def answer(run: Run) -> list[str]:
    """The main finding, then those that qualify it."""
    found = Findings(run)
    if run.kind == "advise" and "conclusion" in run.about:
        return [run.about["conclusion"], *_decisions(run)]
    if run.kind == "curve":
        return list(_slopes(run))
    if not found.pairs:
        return list(_levels(found))
    return [*_verdicts(found), *_local(found), *_cautions(found), *_levels(found)]


def _joined(parts: Sequence[str]) -> str:
    if len(parts) > NAMED + 1:
        parts = [*parts[:NAMED], f"{len(parts) - NAMED} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _change(effect: Effect, metric: str = "UAS") -> str:
    delta, interval = map(cell_text, effect.cells()[:2])
    return f"{delta} {metric} ({interval})"


def _levels(found: Findings) -> Iterator[str]:
    references = dict.fromkeys(pair.reference for pair in found.pairs)
    for name in list(references or found.systems)[:NAMED]:
        uas, las = (found.scores[name, ALL, metric].score for metric in ("uas", "las"))
        if found.words[ALL]:
            yield (
                f"{_called(found.label(name))} gives {uas:.2f}% of the words their right head "
                f"(UAS), and {las:.2f}% their right head and label (LAS)."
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
            yield f"{system} is {verdict} than {reference}: {_change(overall[pair])}."
        if rest := pairs[NAMED:]:
            yield f"Also {verdict}: {_joined([found.pair_label(pair) for pair in rest])}."
    unclear = [p for p, e in overall.items() if e.verdict == "unclear" and not _is_placebo(p)]
    if unclear:
        names = _joined([found.pair_label(pair) for pair in unclear])
        smallest = max(overall[pair].detectable for pair in unclear)
        differ = any(overall[pair].low < overall[pair].high for pair in unclear)
        who = "No variant changes" if found.run.kind != "score" else "No later system changes"
        opening = f"No clear change in UAS: {names}." if clear else f"{who} UAS measurably."
        size = f"{smallest:.1f}" if smallest >= 1 else f"{smallest:.2f}"
        reach = f"This much data would show a change of about {size} points."
        yield f"{opening} {reach if differ else 'The same words are right.'}"
    elif not clear:
        tested = any(effect.verdict == "unclear" for effect in overall.values())
        yield "Only the placebo was tried." if tested else "There are too few words to compare."
    labelled = {pair: found.effects[pair, ALL, "las"] for pair in unclear}
    if changes := [
        f"{found.pair_label(p)} by {_change(e, 'LAS')}" for p, e in labelled.items() if e.is_clear
    ]:
        yield f"With the labels counted, the score does change: {_joined(changes)}."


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
            f"{found.pair_label(pair)} is {effect.verdict}: {_change(effect)}."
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
        yield f"Scoring against transformed gold would flatter {_joined(flattered)}."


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
