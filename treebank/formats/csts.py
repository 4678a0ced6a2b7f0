"""Reading CSTS, the SGML of PDT 1.0, with its manual, tagger and analyser morphology."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from sys import intern

from rehang.treebank.errors import InvalidSentenceError, Problem, RehangError
from rehang.treebank.formats.validity import MAX_LINE, MAX_WORDS, TOO_LONG, Trees, tree_fault
from rehang.treebank.sentence import Reading, Sentence
from rehang.treebank.supplied_tags import POSSIBLE

ENCODING = "iso-8859-2"

_ELEMENT = re.compile(r"<(/?\w+)([^<>]*)>([^<]*)")
_ATTRIBUTE = re.compile(r'\b(?:src|id)="?([^"\s]*)')
_SENTENCE_ENDS = ("s", "/c", "/doc", "/csts")


@dataclass
class _Word:
    line: int
    fields: dict[str, str]
    supplied: dict[str, list[Reading]] = field(default_factory=dict)
    lemma: str = "_"

    def add(self, element: str, attributes: str, text: str) -> None:
        if element in ("MMl", "MDl"):
            self.lemma = text
        elif element in ("MMt", "MDt"):
            source = POSSIBLE if element == "MMt" else _attribute(attributes) or "a"
            self.supplied.setdefault(source, []).append(Reading(self.lemma, "_", text, "_"))
        else:
            self.fields.setdefault(element, text)


def _attribute(attributes: str) -> str:
    match = _ATTRIBUTE.search(attributes)
    return match[1] if match else ""


def read_csts(chunks: Iterable[str], file: str, trees: Trees) -> Iterator[Sentence | Problem]:
    name, opening = "", ["# newdoc"]
    words: list[_Word] = []
    for line, text in enumerate(_lines(chunks, file), 1):
        for element, attributes, content in _ELEMENT.findall(text):
            content = intern(" ".join(html.unescape(content).split()) or "_")
            if element in _SENTENCE_ENDS:
                if words:
                    try:
                        yield _sentence(opening, name, words, trees)
                        opening = []
                    except InvalidSentenceError as fault:
                        yield Problem(file, fault.line, name, fault.cause)
                name, words = _attribute(attributes), []
            elif element == "doc":
                opening = ["# newdoc"]
            elif element in ("f", "d"):
                words.append(_Word(line, {"form": content}))
            elif words and words[-1].line == line:
                words[-1].add(element, attributes, content)
        if len(words) > MAX_WORDS:
            raise RehangError(str(Problem(file, line, name, TOO_LONG)))
    if words:
        yield Problem(file, words[-1].line, name, "the file is cut off. Get a fresh copy.")


def _lines(chunks: Iterable[str], file: str) -> Iterator[str]:
    pending, count = "", 1
    for chunk in chunks:
        *lines, pending = (pending + chunk).split("\n")
        count += len(lines)
        if len(pending) > MAX_LINE:
            raise RehangError(f"{file}, line {count}: over the limit of {MAX_LINE:,} characters.")
        yield from lines
    yield pending


def _sentence(opening: list[str], name: str, words: list[_Word], trees: Trees) -> Sentence:
    def column(element: str) -> list[str]:
        return [word.fields.get(element, "_") for word in words]

    numbers = {"0": 0, "_": -1}
    for number, word in enumerate(words, 1):
        numbers[word.fields.get("r", str(number))] = number
    for word, governor in zip(words, column("g"), strict=True):
        if governor not in numbers:
            cause = f"the head <g>{governor} is out of range. Give the <r> of a word, or 0."
            raise InvalidSentenceError(word.line, cause)
    heads = [numbers[governor] for governor in column("g")]
    if fault := tree_fault(heads, column("A"), trees):
        raise InvalidSentenceError(words[fault.word - 1].line, fault.cause)

    sentence = Sentence.of(
        column("form"),
        lemmas=column("l"),
        xpos=column("t"),
        heads=heads,
        labels=column("A"),
        comments=[*opening, f"# sent_id = {name}"] if name else opening,
    )
    sources = sorted({source for word in words for source in word.supplied})
    supplied = tuple(
        (source, tuple(tuple(word.supplied.get(source, ())) for word in words))
        for source in sources
    )
    return replace(sentence, supplied=supplied, line=words[0].line)
