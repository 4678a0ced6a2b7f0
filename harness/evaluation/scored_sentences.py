"""Which sentences of the gold and of other people's parses are scored, and by which trees."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, count, islice

import numpy as np

from rehang.treebank.alignment import align, have_same_words, text_of
from rehang.treebank.annotation import as_problem, finished_trees, no_trees, unfinished
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import NO_HEAD, ROOT, Sentence, is_empty_node
from rehang.treebank.treebank import Treebank

log = logging.getLogger("rehang")

_UNSPECIFIED = "dep"


def annotated_in_gold(gold: Treebank, systems: Sequence[Treebank]) -> list[Treebank]:
    """The gold's finished trees, then each system's parse of that text.

    The gold alone decides what is left out. What a system has not parsed is wrong.
    """
    finished = finished_trees(gold)
    if len(finished) < len(gold):
        systems = [_same_part(system, gold, finished) for system in systems]
    return [finished, *(_with_gaps_wrong(_own_trees(s, finished)) for s in systems)]


def _same_part(system: Treebank, gold: Treebank, finished: Treebank) -> Treebank:
    lacks = unfinished(gold.sentences)
    if have_same_words(gold, system):
        return system.with_sentences(s for n, s in enumerate(system) if n not in lacks)
    ours, theirs = text_of(gold), text_of(system)
    if theirs.characters == text_of(finished).characters:
        return system
    if theirs.characters != ours.characters:
        align(gold, system)  # It names the place where they differ.
    is_finished = np.repeat([n not in lacks for n in range(len(gold))], list(map(len, gold)))
    gold_word = np.searchsorted(ours.ends, theirs.starts, side="right").clip(max=gold.words - 1)
    kept = iter(is_finished[gold_word].tolist())
    parts = (_with_only(sentence, list(islice(kept, len(sentence)))) for sentence in system)
    return system.with_sentences(filter(None, parts))


def _with_only(sentence: Sentence, kept: list[bool]) -> Sentence:
    """A system's sentence can reach into a gold one that is left out. Arcs to there are wrong."""
    if all(kept):
        return sentence
    numbers = {ROOT: ROOT} | dict(zip(compress(count(1), kept), count(1), strict=False))
    tokens = []
    for _, row in sentence.other_rows:
        span, tab, rest = row.partition("\t")
        if not is_empty_node(row):
            first, last = (numbers.get(int(number)) for number in span.split("-"))
            if first and last:
                tokens.append((first - 1, f"{first}-{last}{tab}{rest}"))
    names = ("forms", "lemmas", "upos", "xpos", "feats", "labels")
    columns = {name: compress(getattr(sentence, name), kept) for name in names}
    heads = [numbers.get(head, NO_HEAD) for head in compress(sentence.heads, kept)]
    part = Sentence.of(columns.pop("forms"), heads=heads, **columns)
    return replace(part, other_rows=tuple(tokens), line=sentence.line)


def _own_trees(system: Treebank, gold: Treebank) -> Treebank:
    """A parser for CoNLL-2009 copies the gold tree, and puts its own in PHEAD and PDEPREL."""
    if not all("PHEAD" in s.layout.columns and s.layout.kind for s in system):
        return system
    extras = [sentence.layout.extra for sentence in system]
    if [s.heads for s in system] != [s.heads for s in gold] or not any(
        head != "_" for extra in extras for head in extra["PHEAD"]
    ):
        return system
    log.warning("%s has the gold trees in HEAD, so PHEAD and PDEPREL are scored.", system.name)
    predicted = []
    for sentence, extra in zip(system, extras, strict=True):
        numbers = {str(number): number for number in range(len(sentence) + 1)}
        heads = (numbers.get(head, NO_HEAD) for head in extra["PHEAD"])
        predicted.append(sentence.with_tree(heads, extra["PDEPREL"]))
    return system.with_sentences(predicted)


def _with_gaps_wrong(system: Treebank) -> Treebank:
    """Headless words get a content label, or leaving them out would raise CLAS's precision."""
    gaps = sum(sentence.heads.count(NO_HEAD) for sentence in system)
    if not gaps:
        return system
    if gaps == system.words:
        raise no_trees(system.name, as_problem(system[0], 1, system.name, "no heads."))
    log.warning("Words of %s that have no head, and count as wrong: %d.", system.name, gaps)

    def filled(sentence: Sentence) -> Sentence:
        arcs = zip(sentence.heads, sentence.labels, strict=True)
        labels = (_UNSPECIFIED if arc == (NO_HEAD, "_") else arc[1] for arc in arcs)
        return sentence.with_tree(sentence.heads, labels)

    return system.with_sentences(map(filled, system))


def valid_in_all(treebanks: Sequence[Treebank]) -> list[Treebank]:
    """Without the sentences that any of the files had to skip."""
    broken = {place for treebank in treebanks for place in treebank.skipped_places}
    if not broken:
        return list(treebanks)
    totals = {len(treebank) + len(treebank.skipped) for treebank in treebanks}
    if len(totals) > 1:
        raise RehangError(
            "The files do not have the same number of sentences, so the invalid ones cannot be "
            "left out of all. Mend them: `rehang inspect` lists them."
        )
    if len(broken) in totals:
        raise RehangError(
            "No sentence is valid in all the files. `rehang inspect` lists the faults."
        )

    def kept(treebank: Treebank) -> Treebank:
        skipped = set(treebank.skipped_places)
        places = (place for place in range(*totals) if place not in skipped)
        pairs = zip(places, treebank, strict=True)
        return treebank.with_sentences(sentence for place, sentence in pairs if place not in broken)

    return list(map(kept, treebanks))
