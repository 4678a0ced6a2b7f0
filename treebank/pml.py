"""Reading PML, the format of PDT 2.0 and later: trees from `.a`, words from the `.m` it names."""

from collections.abc import Iterator
from pathlib import Path
from sys import intern
from typing import cast
from unicodedata import normalize

from lxml import etree

from rehang.treebank.errors import InvalidSentenceError, Problem, RehangError
from rehang.treebank.files import COMPRESSED, open_bytes
from rehang.treebank.sentence import ROOT, Sentence
from rehang.treebank.validity import tree_fault

NAMESPACE = "{http://ufal.mff.cuni.cz/pdt/pml/}"
_SUFFIXES = {"Coord": "_Co", "Apos": "_Ap"}
_TRANSPARENT = ("AuxP", "AuxC")

Element = etree._Element
Morphology = dict[str, tuple[str, str, str]]


def read_pml(path: Path) -> Iterator[Sentence | Problem]:
    document = _parse(path)
    if document.tag != f"{NAMESPACE}adata":
        raise RehangError(f"{path} is XML, but not PML's analytical layer. Give the .a file.")
    morphology = _read_morphology(_morphology_path(path, document))
    for number, tree in enumerate(_members(document.find(f"{NAMESPACE}trees")), 1):
        name = tree.get("id", str(number))
        try:
            if sentence := _sentence(tree, name, morphology):
                yield sentence
        except InvalidSentenceError as fault:
            yield Problem(str(path), fault.line, name, fault.cause)


def _parse(path: Path) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    with open_bytes(path) as stream:
        try:
            return etree.parse(stream, parser).getroot()
        except etree.XMLSyntaxError as error:
            raise RehangError(
                f"{path}, line {error.lineno}: the XML is broken ({error.msg}). Mend or replace it."
            ) from None


def _morphology_path(path: Path, document: Element) -> Path:
    references = document.iterfind(f"{NAMESPACE}head//{NAMESPACE}reffile[@name='mdata']")
    # Only the name counts: a treebank file must not lead us elsewhere on the disk.
    name = next((Path(reference.get("href", "")).name for reference in references), "")
    if Path(name).suffix in COMPRESSED:
        name = Path(name).stem
    for suffix in ("", *COMPRESSED):
        if (candidate := path.parent / (name + suffix)).is_file():
            return candidate
    raise RehangError(
        f"{path}: its words are in '{name}', which is missing. Put it beside the file."
    )


def _read_morphology(path: Path) -> Morphology:
    morphology = {}
    for word in _parse(path).iter(f"{NAMESPACE}m"):
        fields = _fields(word)
        form, lemma, tag = (
            intern(normalize("NFC", " ".join(fields.get(name, "").split())) or "_")
            for name in ("form", "lemma", "tag")
        )
        morphology[word.get("id", "")] = form, lemma, tag
    return morphology


def _fields(node: Element) -> dict[str, str]:
    children = node.iterchildren("*")
    return {child.tag.removeprefix(NAMESPACE): (child.text or "").strip() for child in children}


def _line(node: Element) -> int:
    return cast(int, node.sourceline)


def _members(sequence: Element | None) -> list[Element]:
    """The members of a PML list. A lone member stands in the list's own element, with no <LM>."""
    if sequence is None:
        return []
    return sequence.findall(f"{NAMESPACE}LM") or ([sequence] if len(sequence) else [])


def _sentence(tree: Element, name: str, morphology: Morphology) -> Sentence | None:
    rows = []
    pending = [(node, ROOT, "_Co") for node in _members(tree.find(f"{NAMESPACE}children"))]
    while pending:
        node, head, member_suffix = pending.pop()
        fields, line = _fields(node), _line(node)
        reference = fields.get("m.rf", "").rpartition("#")[2]
        if reference not in morphology:
            cause = f"the word '{reference}' is not in the .m file. Use the one that belongs to it."
            raise InvalidSentenceError(line, cause)
        order = fields.get("ord", "")
        if not (order.isdecimal() and len(order) < 10 and int(order) > ROOT):
            raise InvalidSentenceError(line, "the node has no place. Give it an <ord> from 1 up.")
        function = label = fields.get("afun") or "_"
        label += member_suffix if fields.get("is_member") == "1" else ""
        label += "_Pa" if fields.get("is_parenthesis_root") == "1" else ""
        rows.append((int(order), head, intern(label), *morphology[reference]))
        below = member_suffix if function in _TRANSPARENT else _SUFFIXES.get(function, "_Co")
        children = _members(node.find(f"{NAMESPACE}children"))
        pending += [(child, int(order), below) for child in children]
    if not rows:
        return None

    line = _line(tree)
    orders, parents, labels, forms, lemmas, tags = zip(*sorted(rows), strict=True)
    numbers = {order: number for number, order in enumerate((ROOT, *orders))}
    if len(numbers) <= len(orders):
        raise InvalidSentenceError(line, "two nodes have the same <ord>. Number them apart.")
    heads = [numbers[parent] for parent in parents]
    if fault := tree_fault(heads, labels, "required"):
        raise InvalidSentenceError(line, fault.cause)
    comments = [f"# sent_id = {' '.join(name.split())}"]
    return Sentence.of(
        forms, lemmas=lemmas, xpos=tags, heads=heads, labels=labels, comments=comments
    )
