"""Finding the scheme of a treebank, and checking one that the user gave."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import NO_SCHEME, Scheme, load_scheme
from rehang.treebank.schemes.fit import ENOUGH_WORDS, Fit
from rehang.treebank.schemes.source import BUILT_IN, built_in_source, without
from rehang.treebank.sentence import Sentence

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
    coverage = scheme.coverage(labels) if scheme.relations else 1
    if coverage < 0.5:
        log.warning(
            "Most labels of %s are not of the scheme %s. Is it the right file?", name, scheme.name
        )
        return None
    if not scheme.fit:
        return None
    fit = Fit(scheme, sentences)
    is_built_in = scheme.name in BUILT_IN and scheme == load_scheme(scheme.name)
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
