"""The transforms by name.

They are listed in the order in which to compose them: a transform reads the treebank's own style,
so small phrases come before the coordinations and function words around them, and lifting last.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from rehang.transforms.builtin.compound_prepositions import (
    CompoundPrepositionChain,
    CompoundPrepositionFlat,
)
from rehang.transforms.builtin.conjunction_chain import CoordinationChain
from rehang.transforms.builtin.coordination import Coordination
from rehang.transforms.builtin.etc import EtcCoordination
from rehang.transforms.builtin.flat import FlatShape
from rehang.transforms.builtin.foreign import ForeignShape, ForeignTag
from rehang.transforms.builtin.function_words import FunctionWords, Kind
from rehang.transforms.builtin.numerals import NumeralCaseTransfer, NumeralDependent, NumeralHead
from rehang.transforms.builtin.passives import AuxiliaryHead, ParticipleHead
from rehang.transforms.builtin.placebo import Placebo
from rehang.transforms.builtin.projective import Projective
from rehang.transforms.builtin.punctuation import Punctuation
from rehang.transforms.builtin.shared_modifiers import SharedModifiers
from rehang.transforms.protocol import Transform
from rehang.transforms.rules import read_rule
from rehang.transforms.shapes import Shape
from rehang.treebank.errors import RehangError, UnsupportedTransformError, unknown_name
from rehang.treebank.scheme import NO_SCHEME, Scheme

ENTRY_POINTS = "rehang.transforms"

_SHAPES: dict[Shape, str] = {
    "chain": "as a chain",
    "first": "under the first",
    "last": "under the last",
}
_FUNCTION_WORDS: dict[Kind, tuple[str, str]] = {
    "copula": ("copulas", "cop"),
    "auxiliary": ("auxiliaries", "aux"),
    "subordinator": ("subordinators", "sub"),
    "adposition": ("adpositions", "adp"),
}
_SCHWARTZ = "Schwartz, Abend and Rappoport 2012"
_NILSSON = "Nilsson, Nivre and Hall 2006"


def _built_in() -> Iterator[Transform]:
    yield CompoundPrepositionChain(
        "compound-preposition-chain",
        "Compound prepositions as ordinary phrases (Zeman, section 2)",
        "compound-prepositions",
        "cp",
    )
    yield CompoundPrepositionFlat(
        "compound-preposition-flat",
        "All parts of a compound preposition on one level (after Zeman, section 2)",
        "compound-prepositions",
        "cp",
    )
    for shape, how in _SHAPES.items():
        about = f"The words of a foreign phrase {how} (Zeman, section 4.1)"
        yield ForeignShape(f"foreign-{shape}", about, "foreign", "fo", shape)
    yield ForeignTag("foreign-tag", "A tag for foreign words (Zeman, section 4.1)", "foreign")
    for shape, how in _SHAPES.items():
        about = f"The words of a name or fixed expression {how} (after {_SCHWARTZ})"
        yield FlatShape(f"flat-{shape}", about, "flat", "fl", shape)
    about = "'atd.' and 'etc.' treated one way (Zeman, section 4.3)"
    yield EtcCoordination("etc-coordination", about, "etc", "etc")
    for shape, how in _SHAPES.items():
        about = f"Conjuncts {how} ({_NILSSON})"
        build = CoordinationChain if shape == "chain" else Coordination
        yield build(f"coordination-{shape}", about, "coordination", "co", shape)
    about = f"Conjuncts under their conjunction ({_NILSSON})"
    yield Coordination("coordination-conjunction", about, "coordination", "co", "conjunction")
    about = f"Shared modifiers hang on the nearest conjunct (after {_NILSSON})"
    yield SharedModifiers("shared-modifiers", about, "coordination", "sh")
    for numeral, name, about in (
        (NumeralDependent, "dependent", "A numeral hangs on its noun"),
        (NumeralHead, "head", "A numeral heads its noun"),
        (NumeralCaseTransfer, "case-transfer", "A numeral hangs on its noun and gives it its case"),
    ):
        yield numeral(f"numeral-{name}", f"{about} (Zeman, section 3)", "numerals", "num")
    for passive, head in ((ParticipleHead, "participle"), (AuxiliaryHead, "auxiliary")):
        about = f"The {head} heads passives and states alike (Zeman, section 4.2)"
        yield passive(f"passive-{head}-head", about, "passives", "pas")
    for kind, (choice, key) in _FUNCTION_WORDS.items():
        about = f"{choice.capitalize()} %s their content word (after {_SCHWARTZ})"
        yield FunctionWords(f"{kind}-head", about % "head", choice, key, kind, "head")
        yield FunctionWords(f"{kind}-dependent", about % "hang on", choice, key, kind, "dependent")
    about = "One attachment for all punctuation (after the guidelines of UD)"
    yield Punctuation("punctuation", about, "punctuation", "pu")
    about = "Crossing arcs are lifted (Nivre and Nilsson 2005)"
    yield Projective("projective", about, "projectivity", "up")
    yield Placebo("placebo", "Only the order of the training sentences: the noise floor")


TRANSFORMS: dict[str, Transform] = {transform.name: transform for transform in _built_in()}


def available() -> dict[str, Transform]:
    """The built-in transforms, then those of installed plug-ins."""
    return TRANSFORMS | _plug_ins()


@cache
def _plug_ins() -> dict[str, Transform]:
    from importlib.metadata import entry_points

    found = {}
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            transform = entry.load()
            if not isinstance(transform, Transform):
                raise TypeError(f"{entry.value} is not an instance of Transform")
            if entry.name in TRANSFORMS:
                raise ValueError("a built-in transform has that name")
            found[entry.name] = replace(transform, name=entry.name)
        except Exception as error:  # One broken plug-in must not stop every command.
            logging.getLogger("rehang").warning("Left out the plug-in %s: %s.", entry.name, error)
    return found


def resolve(
    names: Sequence[str], scheme: Scheme, rules: Mapping[str, Mapping[str, Any]] = {}
) -> tuple[Transform, ...]:
    """The transforms of these names, in their order. A name may be a combination, `a+b`."""
    if taken := [name for name in rules if name in TRANSFORMS or name == "baseline"]:
        raise RehangError(f"[rules.{taken[0]}]: that name is built in. Rename the rule.")
    known = TRANSFORMS | {name: read_rule(name, table) for name, table in rules.items()}
    wanted = [part.strip() for name in names for part in name.split("+")]
    if not known.keys() >= set(wanted):  # Looking for plug-ins takes time.
        known = available() | known
    for name in wanted:
        if name not in known:
            raise unknown_name("transform", name, known)
        if not known[name].supports(scheme):
            raise UnsupportedTransformError(_unsupported(known[name], scheme))
    return tuple(known[name] for name in wanted)


def _unsupported(transform: Transform, scheme: Scheme) -> str:
    lacking = ", ".join(transform.lacks(scheme)) or "another scheme"
    if scheme.untagged:
        return (
            f"The transform {transform.name} needs {lacking}, and {scheme.untagged}. Add the tags, "
            "or pass a --scheme file that finds those words otherwise, or leave the transform out."
        )
    reason = "there is no scheme" if scheme == NO_SCHEME else f"the scheme {scheme.name} has none"
    return (
        f"The transform {transform.name} needs {lacking}, and {reason}. "
        "Describe that in a TOML file and pass it with --scheme, or leave the transform out."
    )
