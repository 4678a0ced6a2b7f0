"""Checks that a parser keeps to the protocol, and gets what the protocol promises."""

import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rehang.parsers.protocol import Model, Parser
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import MARK, NO_HEAD, ROOT, Sentence, is_tree
from rehang.treebank.treebank import Treebank

SEED = 1
_TRIAL_MARK = f"{MARK}c1"


def demand_trees(sentences: Sequence[Sentence]) -> None:
    for number, sentence in enumerate(sentences, 1):
        if not is_tree(sentence.heads):
            raise RehangError(
                f"Sentence {sentence.id or number} is not a well-formed tree. "
                "Give every word a head, with no cycles."
            )


def verify_output(given: Sequence[Sentence], parsed: Sequence[Sentence]) -> None:
    """Demand the same sentences and words, with heads and labels. Trees may be ill-formed."""
    if not isinstance(parsed, Sequence) or not all(isinstance(s, Sentence) for s in parsed):
        raise RehangError("The parser must return a list of Sentence objects.")
    if len(parsed) != len(given):
        raise RehangError(
            f"The parser returned {len(parsed):,} sentences for {len(given):,}. "
            "It must keep every sentence, and its bounds."
        )
    for number, (before, after) in enumerate(zip(given, parsed, strict=True), 1):
        if fault := _fault(before, after):
            start = " ".join(before.forms[:5])
            raise RehangError(f"In sentence {number} ('{start}'), the parser {fault}")


def _fault(given: Sentence, parsed: Sentence) -> str | None:
    if len(parsed) != len(given):
        return f"returned {len(parsed)} words for {len(given)}. It must keep the tokenisation."
    if tuple(parsed.forms) != given.forms:
        old, new = next((a, b) for a, b in zip(given.forms, parsed.forms, strict=True) if a != b)
        return f"changed the word '{old}' to '{new}'. It must keep the forms."
    if len(parsed.heads) != len(given) or NO_HEAD in parsed.heads or None in parsed.heads:
        return "left a word without a head. It must give each word one, or 0 for the root."
    if len(parsed.labels) != len(given) or not all(parsed.labels):
        return "left a word without a label. It must give each word one, or _ for none."
    return None


def check_parser(parser: Parser, treebank: Treebank) -> list[str]:
    """What is wrong with a parser; nothing if it is fit for a study. Accuracy is not judged.

    It is trained three times on `treebank`, and parses the same sentences: give it a hundred or so.
    """
    problems: list[str] = []
    with _trying("Reading its settings", problems):
        problems += _settings_problems(parser)
    copy = parser
    with _trying("Pickling it, as workers need", problems):
        copy = pickle.loads(pickle.dumps(parser))
    with _trying("Training and parsing", problems):
        model = parser.train(treebank, SEED)
        parsed = _parse(model, treebank)
        problems += _tree_problems(parsed, treebank)
        with _trying("Parsing no sentences", problems):
            _parse(model, [])
        with _trying("Training again", problems):
            if _trees(_parse(copy.train(treebank, SEED), treebank)) != _trees(parsed):
                problems.append("Two trainings with the same seed give different parses.")
        with _trying("Saving and loading", problems):
            if _trees(_parse(_reloaded(parser, model), treebank)) != _trees(parsed):
                problems.append("The model parses differently after saving and loading.")
        with _trying("Training on marked labels", problems):
            problems += _mark_problems(parser, treebank, parsed)
    return problems


@contextmanager
def _trying(step: str, problems: list[str]) -> Iterator[None]:
    try:
        yield
    except RehangError as error:
        problems.append(f"{step}: {error}")
    except Exception as error:
        problems.append(f"{step}: {error!r}")


def _settings_problems(parser: Parser) -> Iterator[str]:
    if not isinstance(parser.name, str) or not parser.name:
        yield "`name` must be a string."
    if not isinstance(parser.takes_weighted_tags, bool):
        yield "`takes_weighted_tags` must be True or False."
    if " at 0x" in repr(parser):
        yield "Its repr must tell its settings and no address, as results are stored under it."


def _parse(model: Model, sentences: Sequence[Sentence]) -> list[Sentence]:
    given = [sentence.blind() for sentence in sentences]
    parsed = model.parse(list(given))
    verify_output(given, parsed)
    return parsed


def _trees(sentences: list[Sentence]) -> list[list[tuple[int, str]]]:
    return [list(zip(s.heads, s.labels, strict=True)) for s in sentences]


def _reloaded(parser: Parser, model: Model) -> Model:
    with TemporaryDirectory(prefix="rehang-") as folder:
        model.save(Path(folder))
        return parser.load(Path(folder))


def _tree_problems(parsed: list[Sentence], gold: Treebank) -> Iterator[str]:
    def with_several_roots(sentences: Sequence[Sentence]) -> int:
        return sum(sentence.heads.count(ROOT) > 1 for sentence in sentences)

    if broken := sum(not is_tree(sentence.heads) for sentence in parsed):
        yield f"{broken} of {len(parsed)} parses are not trees: they have a cycle or a stray head."
    several = with_several_roots(parsed)
    if gold.scheme.single_root and several:
        yield f"{several} parses have several words on the root, and the scheme allows one."
    if not several and 2 * with_several_roots(gold) > len(gold):
        yield "It never hangs several words on the root, though most training trees do."


def _mark_problems(parser: Parser, treebank: Treebank, unmarked: list[Sentence]) -> Iterator[str]:
    """Mark the label that the parser gives most often, and see it come back."""
    given = Counter(label for sentence in unmarked for label in sentence.labels)
    plain = given.most_common(1)[0][0]
    if plain == "_":
        yield "It gives no labels, so transforms work with it only under the learned inverse."
        return
    marked = treebank.with_sentences(
        s.with_tree(s.heads, (plain + _TRIAL_MARK if x == plain else x for x in s.labels))
        for s in treebank
    )
    parsed = _parse(parser.train(marked, SEED), marked)
    if not any(plain + _TRIAL_MARK in sentence.labels for sentence in parsed):
        yield f"Marked labels do not come back: it never gave '{plain}{_TRIAL_MARK}'."
