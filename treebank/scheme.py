"""Annotation schemes: the one place that knows what a label or a tag means."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any
from unicodedata import category

from rehang.treebank.disk.files import read_toml
from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.schemes.conditions import NEVER, Condition
from rehang.treebank.schemes.fit import ENOUGH_WORDS, Fit
from rehang.treebank.schemes.source import BUILT_IN as BUILT_IN
from rehang.treebank.schemes.source import built_in_source, resolved, with_default_fit, without
from rehang.treebank.schemes.source import is_label as is_label
from rehang.treebank.schemes.tag_layout import tag_layout
from rehang.treebank.sentence import MARK, Reading, Sentence

log = logging.getLogger("rehang")

DETECTION_SHARE = 0.95

_HOW_TO_WRITE_ONE = """\
No built-in scheme fits the labels of %s, so only what needs none is available.
For the rest, describe your labels in a file like this, and pass --scheme my-scheme.toml:
    name = "mine"
    [style]
    adposition = "head"
    [words]
    adposition = { label = "PREP" }
    punctuation = { label = "PUNC" }"""
_SUBTYPE = re.compile(rf"(?<=.)[:@_{MARK}].*")


class Scheme:
    """Built from a TOML table, which it keeps as `source` so that models and runs can store it."""

    def __init__(self, source: Mapping[str, Any]) -> None:
        self.source = source = resolved(source)
        self.name: str = source["name"]
        self.description: str = source.get("description", "")
        self.single_root: bool = source.get("single_root", False)
        self.positional_tags: bool = source.get("positional_tags", False)
        self.tags = tag_layout(self.positional_tags, source.get("tags", {}))
        self.untagged: str = source.get("untagged", "")
        """Why the roles that tags tell were taken out of it, if they were."""
        self.style: dict[str, str] = source.get("style", {})
        self.words = {role: Condition(table) for role, table in source.get("words", {}).items()}
        self.fit = {role: Condition(table) for role, table in source.get("fit", {}).items()}
        self.labels: dict[str, str] = source.get("labels", {})
        relations: list[str] = source.get("relations", [])
        self._relations = {name.lower(): name for name in relations}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scheme) and self.source == other.source

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"<Scheme {self.name}>"

    def __reduce__(self) -> tuple[type[Scheme], tuple[object]]:
        return Scheme, (self.source,)

    def knows(self, *roles: str) -> bool:
        return all(role in self.words for role in roles)

    def lacks(self, *settings: str) -> list[str]:
        """Those of the settings, such as `words.noun` or `style.copula`, that it leaves out."""
        named = (setting.split(".") for setting in settings)
        return [f"{table}.{key}" for table, key in named if key not in self.source.get(table, ())]

    def unchecked(self) -> Scheme:
        """The same with no `[fit]`, for files whose tags and labels need not make sense."""
        return Scheme({**self.source, "fit": {}})

    def roles_reading(self, columns: Collection[str]) -> list[str]:
        """The roles that it finds, at least in part, by these columns."""
        return [role for role, words in self.words.items() if words.reads(columns)]

    def pick(self, role: str, sentence: Sentence) -> list[bool]:
        """For each word, whether it plays the role. None does if the scheme lacks the role."""
        return self.words.get(role, NEVER).pick(sentence)

    def is_punctuation(self, sentence: Sentence) -> list[bool]:
        """For each word, by the role or, if the scheme lacks that, by Unicode."""
        if self.knows("punctuation"):
            return self.pick("punctuation", sentence)
        return list(map(is_punctuation_form, sentence.forms))

    def relation(self, label: str) -> str:
        """A label without subtype or suffix, if the scheme lists it: `ATR_CO` gives `Atr`."""
        return self._relations.get(_SUBTYPE.sub("", label).lower(), label)

    def canonical(self, label: str) -> str:
        """A label as the scheme spells it: `ATR_CO` gives `Atr_Co`."""
        relation = self.relation(label)
        rest, mark, marks = label[len(relation) :].partition(MARK)
        if rest.startswith("_"):
            rest = rest.upper() if relation.isupper() else rest.title()
        return relation + rest + mark + marks

    def lists(self, label: str) -> bool:
        return self.relation(label).lower() in self._relations

    def coverage(self, labels: Counter[str]) -> float:
        """The share of these labels that the scheme lists."""
        return sum(n for label, n in labels.items() if self.lists(label)) / labels.total()

    def case(self, reading: Reading) -> str | None:
        return self.tags.case(reading)

    def with_case(self, reading: Reading, case: str) -> Reading:
        """A reading that has a case, with another one."""
        return self.tags.with_case(reading, case)

    def as_foreign(self, reading: Reading) -> Reading:
        """A reading whose tags say only that the word is foreign."""
        return self.tags.as_foreign(reading)

    def reduced_tag(self, reading: Reading) -> str:
        """Part of speech, plus case where there is one, or else its subtype."""
        return self.tags.reduced_tag(reading)


def is_punctuation_form(form: str) -> bool:
    """Whether Unicode calls every character punctuation, as in the CoNLL-X shared task."""
    return all(category(character).startswith("P") for character in form)


NO_SCHEME = Scheme({"name": "none", "description": "Labels and tags have no known meaning"})


def load_scheme(name: str | Path | Scheme) -> Scheme:
    """A built-in scheme by name, `none`, or the scheme in a TOML file."""
    if isinstance(name, Scheme):
        return name
    if str(name).lower() == NO_SCHEME.name:
        return NO_SCHEME
    if str(name).lower() in BUILT_IN:
        return _built_in(str(name).lower())
    path = Path(name)
    if not path.suffix and not path.is_file():
        raise unknown_name("scheme", str(name), (*BUILT_IN, NO_SCHEME.name, "FILE.toml"))
    source = read_toml(path)
    try:
        return Scheme(with_default_fit(resolved({"name": path.stem, **source})))
    except RehangError as error:
        raise RehangError(f"{path}: {error}") from None


@cache
def _built_in(name: str) -> Scheme:
    return Scheme(built_in_source(name))


def detect_scheme(sentences: Iterable[Sentence], name: str) -> Scheme:
    """The built-in scheme that lists nearly all of the labels and best reads the tags. Says which.

    Gives `NO_SCHEME` for unknown labels, and refuses known labels with unknown tags.
    """
    sentences = list(sentences)
    if not (labels := _count_labels(sentences)):
        return NO_SCHEME
    if (best := _best_fit(sentences, labels)) is None:
        log.warning(_HOW_TO_WRITE_ONE, name)
        return NO_SCHEME
    if cause := best.misfit:
        raise _refusal(best.scheme, name, cause)
    log.info("%s: scheme %s, from its labels (--scheme overrides).", name, best.scheme.name)
    return _readable_part(best, name)


def warn_if_foreign(scheme: Scheme, sentences: Iterable[Sentence], name: str) -> None:
    """Refuses a given scheme that the data proves wrong, and warns of one with other labels."""
    _checked(scheme, list(sentences), name)


def fit_scheme(scheme: Scheme, sentences: Iterable[Sentence], name: str) -> Scheme:
    """A scheme that the user gave, checked, less the kinds of word that the data cannot show."""
    sentences = list(sentences)
    fit = _checked(scheme, sentences, name)
    return _readable_part(fit, name) if fit else scheme


def _checked(scheme: Scheme, sentences: list[Sentence], name: str) -> Fit | None:
    if not (labels := _count_labels(sentences)):
        return None
    coverage = scheme.coverage(labels) if "relations" in scheme.source else 1
    if coverage < 0.5:
        log.warning(
            "Most labels of %s are not of the scheme %s. Is it the right file?", name, scheme.name
        )
        return None
    if not scheme.fit:
        return None
    fit = Fit(scheme, sentences)
    is_built_in = scheme.name in BUILT_IN and scheme == _built_in(scheme.name)
    if fit.misfit or (is_built_in and not (fit.is_clear and coverage >= DETECTION_SHARE)):
        _compare(fit, _best_fit(sentences, labels), labels, name)
    return fit


def _compare(given: Fit, best: Fit | None, labels: Counter[str], name: str) -> None:
    """Refuses a scheme that misfits, or that misses what the best built-in one finds."""
    if best is None or best.misfit or best.scheme == given.scheme:
        if given.misfit:
            raise _refusal(given.scheme, name, given.misfit)
        return
    unlisted = Counter({label: n for label, n in labels.items() if not given.scheme.lists(label)})
    if given.misfit:
        raise _refusal(given.scheme, name, given.misfit, best.scheme if best.rank[0] else None)
    if given.scheme.coverage(labels) < DETECTION_SHARE:
        examples = ", ".join(label for label, _ in unlisted.most_common(3))
        cause, proof = f"it lacks labels such as {examples}", unlisted.total()
    elif best.is_clear:
        cause, proof = "it misses the case or the part of speech in its tags", labels.total()
    else:
        return
    refusal = _refusal(given.scheme, name, cause, best.scheme)
    if proof >= ENOUGH_WORDS:
        raise refusal
    log.warning("%s", refusal)


def _count_labels(sentences: Iterable[Sentence]) -> Counter[str]:
    labels = Counter(chain.from_iterable(sentence.labels for sentence in sentences))
    del labels["_"]
    return labels


def _candidates(labels: Counter[str]) -> Iterator[Scheme]:
    """The built-in schemes that list nearly all of the labels, those that list most first."""
    # Only their relations: compiling every scheme's conditions would slow each command's start.
    outlines = (Scheme({"name": n, "relations": built_in_source(n)["relations"]}) for n in BUILT_IN)
    coverage = {outline.name: outline.coverage(labels) for outline in outlines}
    names = sorted(coverage, key=lambda name: -coverage[name])
    return (load_scheme(name) for name in names if coverage[name] >= DETECTION_SHARE)


def _best_fit(sentences: list[Sentence], labels: Counter[str]) -> Fit | None:
    fits = []
    for scheme in _candidates(labels):
        fits.append(Fit(scheme, sentences))
        if fits[-1].is_clear:
            return fits[-1]
    return max(fits, key=lambda fit: fit.rank, default=None)


def _refusal(scheme: Scheme, name: str, cause: str, better: Scheme | None = None) -> RehangError:
    if better:
        cure = f"Use --scheme {better.name}, which fits."
    elif scheme.name in BUILT_IN:
        cure = (
            f'Describe these words in a TOML file that starts with extends = "{scheme.name}", '
            "and pass it with --scheme. Or use --scheme none, which gives scores without "
            "constructions."
        )
    else:
        cure = "Correct that in the scheme's file."
    return RehangError(f"The scheme {scheme.name} does not fit {name}: {cause}. {cure}")


def _readable_part(fit: Fit, name: str) -> Scheme:
    """Without tags that it can read, a scheme keeps only the roles that labels tell."""
    lost, cause = fit.unreadable(name)
    if not lost:
        return fit.scheme
    log.warning(
        "Since %s, these words cannot be found: %s. The constructions and transforms that need "
        "them are not available.",
        *(cause, ", ".join(lost)),
    )
    return Scheme(without(fit.scheme.source, [f"words.{r}" for r in lost]) | {"untagged": cause})
