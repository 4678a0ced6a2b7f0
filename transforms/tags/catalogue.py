"""What the rest of Rehang needs of the tag sources."""

from pathlib import Path

from rehang.transforms.tags.source import TagSource
from rehang.transforms.tags.spec import TAG_SOURCES, Spec
from rehang.transforms.tags.tagging import Tagged, Tagging, load_tagging

__all__ = ["TAG_SOURCES", "TagSource", "Tagged", "Tagging", "load_tagging", "tag_source"]


def tag_source(spec: str, lexicon: Path | None = None) -> TagSource:
    """The source for a name in `TAG_SOURCES`, with its `:argument` and an optional `+reduced`.

    Args:
        lexicon: A dictionary of possible tags: lemma, tag and form, separated by tabs.
    """
    parsed = Spec.parse(spec)
    return TagSource(parsed, Path(lexicon) if lexicon and parsed.uses_dictionary else None)
