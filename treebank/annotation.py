"""A treebank in progress: telling the finished trees from the sentences that wait for one."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from rehang.treebank.errors import Problem, RehangError
from rehang.treebank.sentence import MARK, NO_HEAD, Sentence
from rehang.treebank.treebank import Treebank

log = logging.getLogger("rehang")


Lacks = dict[int, str]
"""What each sentence without a finished tree lacks, by its index."""


def unfinished(sentences: Sequence[Sentence]) -> Lacks:
    """The sentences without a finished tree.

    Labels count only as far as the others have them: a treebank may have none at all, or leave
    some words, such as the root, unlabelled as a rule.
    """
    lacks: Lacks = {}
    unlabelled: Lacks = {}
    partly_labelled: Lacks = {}
    for index, sentence in enumerate(sentences):
        heads, labels = sentence.heads, sentence.labels
        if NO_HEAD in heads:
            some = heads.count(NO_HEAD) < len(heads)
            lacks[index] = f"word {heads.index(NO_HEAD) + 1} has no head." if some else "no heads."
        elif "_" in labels:
            if all(label.partition(MARK)[0] == "_" for label in labels):
                unlabelled[index] = "no labels."
            else:
                partly_labelled[index] = f"word {labels.index('_') + 1} has no label."
    labelled = len(sentences) - len(lacks) - len(unlabelled)
    if labelled:
        lacks |= unlabelled
    if labelled >= 2 * len(partly_labelled):
        lacks |= partly_labelled
    return dict(sorted(lacks.items()))


def as_problem(sentence: Sentence, number: int, file: str, lack: str) -> Problem:
    return Problem(file, sentence.line, sentence.id or str(number), f"not yet annotated: {lack}")


def unannotated_in(treebank: Treebank) -> list[Problem]:
    lacks = unfinished(treebank.sentences).items()
    return [as_problem(treebank[n], n + 1, treebank.name, lack) for n, lack in lacks]


def finished_trees(treebank: Treebank, problems: Sequence[Problem] = ()) -> Treebank:
    """Leave the other sentences out, and say so. A reader's `problems` know their files."""
    lacks = unfinished(treebank.sentences)
    if not lacks:
        return treebank
    problems = problems or unannotated_in(treebank)
    if len(lacks) == len(treebank):
        raise no_trees(treebank.name, problems[0])
    log.warning(
        "Sentences of %s that are not yet annotated, and are not used: %s of %s. "
        "`rehang inspect` lists them.",
        *(treebank.name, f"{len(lacks):,}", f"{len(treebank):,}"),
    )
    kept = tuple(sentence for index, sentence in enumerate(treebank) if index not in lacks)
    return replace(treebank, sentences=kept, unannotated=tuple(problems))


def no_trees(name: str, first: Problem) -> RehangError:
    return RehangError(
        f"{name} has no finished tree, and this job needs trees. Annotate or parse it first. "
        f"The first sentence: {first}"
    )


def with_unfinished(changed: Treebank, whole: Treebank) -> Treebank:
    """The changed trees in their places in `whole`, between the sentences that were left out."""
    if len(changed) == len(whole):
        return changed
    lacks, trees = unfinished(whole.sentences), iter(changed)
    return whole.with_sentences(s if n in lacks else next(trees) for n, s in enumerate(whole))
