"""All that can be chosen by name."""

from rehang.harness.evaluation import constructions
from rehang.parsers.catalogue import descriptions
from rehang.transforms import catalogue as transforms
from rehang.transforms.tags.spec import TAG_SOURCES
from rehang.treebank.scheme import BUILT_IN, NO_SCHEME, load_scheme


def catalogue() -> dict[str, dict[str, str]]:
    """Names and descriptions of transforms, tag sources, parsers, constructions and schemes."""
    return {
        "transforms": {name: t.description for name, t in transforms.available().items()},
        "tag sources": dict(TAG_SOURCES),
        "parsers": descriptions(),
        "constructions": {name: c.description for name, c in constructions.available().items()}
        | {
            f"{constructions.RELATION}NAME": "The words of each relation",
            f"{constructions.LENGTH}N": "Arcs of length 1, 2, 3-6 and 7+, and those from the root",
        },
        "schemes": {name: load_scheme(name).description for name in (*BUILT_IN, NO_SCHEME.name)},
    }
