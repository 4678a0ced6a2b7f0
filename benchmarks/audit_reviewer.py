"""A simulated reviewer, who answers as the later release does and never sees a row twice."""

from rehang.audit.corpus import NONE
from rehang.audit.evaluation.precision import hits
from rehang.audit.evaluation.truth import Truth
from rehang.audit.learning.answers import Answer
from rehang.audit.ranking.feedback import Listed, Reranker
from rehang.audit.review.changes import format_also
from rehang.audit.review.review_file import NEW, Row
from rehang.treebank.schemes.structure import Arc
from rehang.treebank.sentence import ROOT, Sentence, find_cycle

AT_A_TIME = 25


def review(reranker: Reranker, truth: Truth, rows: int) -> list[Listed]:
    """The rows that the reviewer was shown, each with the proposal that it had then."""
    shown: list[Listed] = []
    answers: list[Answer] = []
    while len(shown) < rows and (batch := reranker.listed(answers, AT_A_TIME)):
        shown += batch
        answers += reranker.reader.read(_answer(reranker, truth, row) for row in batch)[0]
    return shown[:rows]


def _answer(reranker: Reranker, truth: Truth, suggestion: Listed) -> Row:
    """A word that the later release lacks is rejected."""
    _, (changed,), _, (whole,) = hits(reranker.evidence, [suggestion], truth)
    cells = dict(suggestion.cells)
    if changed and not whole:
        sentence = reranker.sentence(suggestion.sentence)
        start = reranker.evidence.corpus.starts[suggestion.sentence]
        arc, *also = _true_fix(sentence, suggestion.arcs[0].word, truth, start)
        cells |= {"new_head": arc.head, "new_deprel": arc.label}
        cells["also"] = format_also(sentence, also)
    cells["accept"] = NEW if changed else "no"
    return Row(0, {name: str(cell) for name, cell in cells.items()}, "yes" if changed else "no")


def _true_fix(sentence: Sentence, word: int, truth: Truth, start: int) -> list[Arc]:
    """The word's true arc, and as few others as it takes to leave a tree with one root."""
    heads, arcs = list(sentence.heads), []
    waiting = [word]
    while waiting:
        word = waiting[0]
        true_head = truth.head[start + word - 1]
        heads[word - 1] = ROOT if true_head == NONE else int(true_head - start + 1)
        arcs.append(Arc(word, heads[word - 1], truth.label[start + word - 1]))
        roots = [w for w, head in enumerate(heads, 1) if head == ROOT]
        waiting = [
            w
            for w in find_cycle(heads) or roots * (len(roots) > 1)
            if truth.changed[start + w - 1] and all(arc.word != w for arc in arcs)
        ]
    return arcs
