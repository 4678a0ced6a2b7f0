"""What a run measured, and its terms, for a reader who has never trained a parser."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.store.read_run import Run
from rehang.harness.study.resolve import VOTE
from rehang.reports.findings import PLACEBO, Findings
from rehang.reports.text.table import counted, joined

VARIED = {
    "size": "Share of the training set",
    "tag-noise": "Rate of tagging errors",
    "arc-noise": "Rate of wrong arcs in training",
}
_PARSERS = {
    "beam": "Rehang's fast one",
    "counts": "a weak one that counts tag pairs",
    "neural": "a strong one, on a language model",
    "udpipe": "UDPipe 1",
}
INVERSE = "Changes are made in the training trees, and undone in the parses before scoring"


def level_text(level: float) -> str:
    return f"{100 * level:.4g}%"


def parser_text(name: str) -> str:
    return f"{name} ({_PARSERS[name]})" if name in _PARSERS else name


def parsers_text(names: Iterable[str]) -> str:
    parsers = list(map(parser_text, dict.fromkeys(names)))
    return f"The {'parsers are' if len(parsers) > 1 else 'parser is'} {joined(parsers)}."


def words_text(found: Findings) -> str:
    words = counted(found.words[ALL], "word")
    return words + " without punctuation" * (not found.run.about["punctuation"])


def reference_key(found: Findings) -> Iterator[str]:
    """The treebank, and each parser with its scores before any change."""
    yield f"{found.run.treebank}: {words_text(found)}."
    references = [*(pair.reference for pair in found.pairs), *found.systems]
    first = {name.parser: name for name in reversed(references)}
    scored = []
    for parser in dict.fromkeys(name.parser for name in found.systems):
        uas, las = (found.scores[first[parser], ALL, metric].score for metric in ("uas", "las"))
        scored.append(f"{parser_text(parser)} has {uas:.2f}% UAS and {las:.2f}% LAS")
    if found.words[ALL]:
        yield f"Unchanged, the parser {'; '.join(scored)}."


def variant_key(variants: Collection[str], *, is_undone: bool) -> Iterator[str]:
    if any(name.endswith("(learned)") for name in variants):
        yield f"{INVERSE}: by marks on the labels or, if (learned), by a model."
    elif is_undone:
        yield f"{INVERSE}."
    if any(name.startswith(VOTE) for name in variants):
        yield "In a vote, several trainings elect one tree."
    if PLACEBO in variants:
        yield f"The {PLACEBO} only reorders sentences: it shows chance alone."


def setting(run: Run) -> str:
    """What was scored, and how."""
    if run.treebanks:
        return f"{run.treebank}, each trained and scored by itself: {joined(run.treebanks)}."
    found = Findings(run)
    words = words_text(found)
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
