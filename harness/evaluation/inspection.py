"""What a treebank holds, and all that is wrong with it."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from rehang.harness.evaluation.constructions import pick_constructions
from rehang.treebank.annotation import unannotated_in, unfinished
from rehang.treebank.arrays import Words
from rehang.treebank.disk.files import name_of
from rehang.treebank.disk.folders import treebank_files
from rehang.treebank.errors import Problem
from rehang.treebank.reading import ReadOptions, read_parts
from rehang.treebank.sentence import ROOT
from rehang.treebank.sources import Source, load


def inspect_source(source: Source, options: ReadOptions) -> dict[str, Any]:
    """Counts over the valid sentences, and each sentence that other commands leave out."""
    if not isinstance(source, str | PathLike):
        treebank = load(source, options, "optional")
        unannotated = [*treebank.unannotated, *unannotated_in(treebank)]
    else:
        lenient = replace(options, skip_invalid=True)
        treebank = read_parts(
            treebank_files(Path(source)), name_of(Path(source)), lenient, "optional"
        )
        unannotated = list(treebank.unannotated)
    lacks = unfinished(treebank.sentences)
    parsed = [sentence for index, sentence in enumerate(treebank) if index not in lacks]
    picked = pick_constructions(Words(parsed, treebank.scheme)) if parsed else {}
    ids = Counter(sentence.id for sentence in treebank)
    return {
        "sentences": len(treebank),
        "words": treebank.words,
        "scheme": treebank.scheme.name,
        "format": treebank.format,
        "longest_sentence": max(map(len, treebank), default=0),
        "unparsed_sentences": len(treebank) - len(parsed),
        "sentences_with_several_roots": sum(sentence.heads.count(ROOT) > 1 for sentence in parsed),
        "repeated_ids": sum(count - 1 for name, count in ids.items() if name is not None),
        "constructions": {name: len(members) for name, members in picked.items()},
        "text_withheld": treebank.lacks_text,
        "problems": list(map(_listed, treebank.skipped)),
        "unannotated": list(map(_listed, unannotated)),
    }


def _listed(problem: Problem) -> dict[str, Any]:
    return {key: getattr(problem, key) for key in ("file", "line", "sentence", "cause")}
