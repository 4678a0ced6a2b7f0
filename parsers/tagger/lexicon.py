"""Which tags a word may have: those seen with it, those of its ending, or a dictionary's."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.storage import ModelFormat, loading_arrays, save_arrays
from rehang.parsers.tagger import guessing
from rehang.parsers.tagger.guessing import MAX_CANDIDATES, MAX_SUFFIX, NONE
from rehang.parsers.tagger.lemmas import Lemmatiser, shared_start
from rehang.parsers.tagset import Tag, Word, names
from rehang.treebank.sentence import Column, Reading, Readings, Sentence

FORMAT = ModelFormat()
LIKELY = 0.05
"""Without a dictionary, an unseen tag is possible if it is this likely beside the likeliest."""
MIN_STEM = 3
MAX_ENDING = 4

Listed = Mapping[str, Word]
"""A dictionary's readings by form, with its name for the tag in XPOS."""
Entry = tuple[str, str, int, int]
"""Spelling, lemma, tag and count."""


@dataclass(frozen=True)
class Lattice:
    """The candidate tags of a text. Words that are alike share one row of them, likeliest first."""

    starts: NDArray[np.int64]
    """Where each sentence starts among the words, and where the last one ends."""
    rows: NDArray[np.int32]
    forms: list[str]
    spellings: list[str]
    candidates: guessing.Candidates

    def by_sentence(self, words: Iterable[Word]) -> list[Readings]:
        stream = iter(words)
        return [tuple(islice(stream, length)) for length in np.diff(self.starts).tolist()]


class Lexicon:
    def __init__(self, tags: Sequence[Tag], entries: Sequence[Entry]) -> None:
        self.tags, self.entries = list(tags), list(entries)
        self.tag_ids = {tag: number for number, tag in enumerate(self.tags)}
        pairs: Counter[tuple[str, int]] = Counter()
        for spelling, _, tag, count in self.entries:
            pairs[spelling, tag] += count
        self._pairs = pairs
        self._nodes: dict[str, int] = defaultdict(lambda: len(self._nodes))
        nodes = [self._nodes[key] for spelling, _ in pairs for key in _keys(spelling)]
        self._nodes = dict(self._nodes)
        # A word counts by its occurrences, and an ending by the different words that have it.
        counts = np.ones((len(pairs), guessing.LEVELS))
        counts[:, guessing.WORD] = list(pairs.values())
        tag_column = np.repeat([tag for _, tag in pairs], guessing.LEVELS)
        self._table = guessing.count_table(np.array(nodes), tag_column, counts.ravel())

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Self:
        seen = Counter(
            chain.from_iterable(
                zip(_spellings(s.forms), s.lemmas, s.upos, s.xpos, s.feats, strict=True)
                for s in sentences
            )
        )
        ids = {tag: number for number, tag in enumerate(sorted({entry[2:] for entry in seen}))}
        return cls(list(ids), [(e[0], e[1], ids[e[2:]], count) for e, count in seen.items()])

    def lattice(
        self, texts: Sequence[Column], listed: Listed, own_tags: Iterable[int] | None = None
    ) -> Lattice:
        """Candidates for each word. For training words, give the `own_tags` to be discounted."""
        spellings = chain.from_iterable(map(_spellings, texts))
        own = repeat(NONE) if own_tags is None else own_tags
        words = list(zip(chain.from_iterable(texts), spellings, own, strict=False))
        distinct = {word: row for row, word in enumerate(dict.fromkeys(words))}
        nodes = [
            self._nodes.get(key, NONE) for _, spelling, _ in distinct for key in _keys(spelling)
        ]
        allowed = [self._allowed(listed[form]) if form in listed else () for form, _, _ in distinct]
        queries = guessing.Queries(
            nodes=np.array(nodes, np.int32).reshape(-1, guessing.LEVELS),
            own=np.array([tag for _, _, tag in distinct], np.int32),
            alone=np.array([self._pairs[word[1:]] == 1 for word in distinct], np.int32),
            listed_starts=np.cumsum([0, *map(len, allowed)]),
            listed=np.fromiter(chain.from_iterable(allowed), np.int32),
        )
        return Lattice(
            starts=np.cumsum([0, *map(len, texts)]),
            rows=np.fromiter(map(distinct.__getitem__, words), np.int32, len(words)),
            forms=[form for form, _, _ in distinct],
            spellings=[spelling for _, spelling, _ in distinct],
            candidates=guessing.guess(self._table, queries, len(self.tags)),
        )

    def readings(self, texts: Sequence[Column], listed: Listed) -> list[Readings]:
        """The possible tags of each word, the commonest first, all with weight 1."""
        lattice = self.lattice(texts, listed)
        words = [self._possible(lattice, row, listed) for row in range(len(lattice.forms))]
        return lattice.by_sentence(map(words.__getitem__, lattice.rows.tolist()))

    def lemma(self, spelling: str, tag: int, listed: Word) -> str:
        if listed and (spelling, tag) not in self._pairs:
            for reading in listed:
                if reading.xpos in names(self.tags[tag]):
                    return reading.lemma
        return self._lemmatiser.lemma(spelling, tag)

    def relative(self, word: str) -> tuple[int, str]:
        """The tag of another known word with the same stem, and the two words' endings."""
        words = self._commonest_tags
        place = bisect_left(words, (word,))
        near = [entry for entry in words[max(place - 1, 0) : place + 2] if entry[0] != word]
        best: tuple[int, int, int, str] = (MIN_STEM, -2 * MAX_ENDING, NONE, "")
        for other, tag in near:
            stem = shared_start(word, other)
            if max(len(word), len(other)) - stem <= MAX_ENDING:
                best = max(best, (stem, -len(other), tag, f"{word[stem:]}\t{other[stem:]}"))
        return best[2:]

    def _possible(self, lattice: Lattice, row: int, listed: Listed) -> Word:
        found, spelling = lattice.candidates, lattice.spellings[row]
        size = found.sizes[row]
        tags, seen = found.tags[row, :size].tolist(), found.seen[row, :size]
        if entries := listed.get(lattice.forms[row]):
            return self._translated(entries, tags, seen.tolist())
        keep = (seen > 0) | (found.priors[row, :size] >= LIKELY * found.priors[row, 0])
        kept = (tag for tag, possible in zip(tags, keep.tolist(), strict=True) if possible)
        return tuple(Reading(self.lemma(spelling, tag, ()), *self.tags[tag]) for tag in kept)

    def _translated(self, entries: Word, ranked: list[int], seen: list[float]) -> Word:
        """A dictionary's readings in the treebank's columns.

        One XPOS may go with several FEATS: those seen with the word are taken, or the likeliest.
        """
        ranks = {tag: rank for rank, tag in enumerate(ranked)}
        readings: list[tuple[int, Reading]] = []
        for entry in entries:
            named = sorted(self._named.get(entry.xpos, ()), key=lambda t: ranks.get(t, len(ranks)))
            for tag in [t for t in named if t in ranks and seen[ranks[t]]] or named[:1]:
                readings.append((ranks.get(tag, len(ranks)), Reading(entry.lemma, *self.tags[tag])))
            if not named:
                readings.append((MAX_CANDIDATES, Reading(entry.lemma, *self._new_tag(entry.xpos))))
        return tuple(reading for _, reading in sorted(readings))

    def _new_tag(self, name: str) -> Tag:
        """Columns for a tag that the training set lacks, filled as the treebank fills them."""
        upos, xpos, _ = self.tags[0]
        head, _, feats = name.partition("|")
        if upos == xpos:
            return head, head, feats or "_"
        return (head, "_", feats or "_") if feats or xpos == "_" else ("_", name, "_")

    def _allowed(self, entries: Word) -> list[int]:
        return [tag for entry in entries for tag in self._named.get(entry.xpos, ())]

    @cached_property
    def _named(self) -> dict[str, list[int]]:
        named = defaultdict(list)
        for number, tag in enumerate(self.tags):
            for name in names(tag):
                named[name].append(number)
        return dict(named)

    @cached_property
    def _lemmatiser(self) -> Lemmatiser:
        return Lemmatiser(self.entries)

    @cached_property
    def _commonest_tags(self) -> list[tuple[str, int]]:
        rarest_first = reversed(self._pairs.most_common())
        return sorted({spelling.lower(): tag for (spelling, tag), _ in rarest_first}.items())

    def save(self, folder: Path) -> None:
        spellings, lemmas, tags, counts = zip(*self.entries, strict=True)
        settings = {"tags": self.tags, "spellings": spellings, "lemmas": lemmas}
        arrays = {"tags": np.array(tags, np.int32), "counts": np.array(counts, np.int32)}
        save_arrays(folder, "lexicon", FORMAT, settings, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with loading_arrays(folder, "lexicon", FORMAT) as stored:
            inventory = [(upos, xpos, feats) for upos, xpos, feats in stored.settings["tags"]]
            tags, counts = (stored.array(name, np.int32, None) for name in ("tags", "counts"))
            if tags.min() < 0 or tags.max() >= len(inventory) or counts.min() < 1:
                raise ValueError("a tag or a count is out of range")
            columns = (stored.settings["spellings"], stored.settings["lemmas"])
            return cls(inventory, list(zip(*columns, tags.tolist(), counts.tolist(), strict=True)))


def _spellings(forms: Column) -> Iterator[str]:
    """The forms, in lower case where a capital says only that a sentence or a quotation opens."""
    previous = ""
    for form in forms:
        yield form if previous == "," or previous[-1:].isalnum() else form.lower()
        previous = form


def _keys(spelling: str) -> list[str]:
    """The word, its endings from the longest to the empty one, and what all words share."""
    word = spelling.lower()
    shape = (
        "9" if word[:1].isdigit() else "A" if spelling != word else "a" if word.isalpha() else "-"
    )
    padded = word.rjust(MAX_SUFFIX, "\t")
    return ["=" + word, *[shape + padded[start:] for start in range(-MAX_SUFFIX, 0)], shape, ""]
