"""Labels inside marks, which are plain ASCII whatever the labels are."""

from urllib.parse import quote, unquote

from rehang.treebank.sentence import MARK


def quoted(label: str) -> str:
    return quote(label, safe=":@+?").replace(MARK, "%7E")


def label_mark(label: str) -> str:
    """The part of a mark that holds an old label."""
    return "=" + quoted(label)


def marked_label(mark: str) -> str:
    """The old label in a mark, or nothing."""
    return unquote(mark.partition("=")[2])
