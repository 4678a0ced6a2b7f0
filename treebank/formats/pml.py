"""Reading PML, the format of PDT 2.0 and later: trees from `.a`, words from the `.m` it names."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from sys import intern

from rehang.treebank.disk.files import COMPRESSED, name_of
from rehang.treebank.errors import InvalidSentenceError, Problem, RehangError
from rehang.treebank.formats.validity import Trees, tree_fault
from rehang.treebank.formats.xml_files import Element, cell, line_of, parse_xml
from rehang.treebank.sentence import NO_HEAD, ROOT, Sentence

NAMESPACE = "{http://ufal.mff.cuni.cz/pdt/pml/}"
_SUFFIXES = {"Coord": "_Co", "Apos": "_Ap"}
_TRANSPARENT = ("AuxP", "AuxC")
_FLAGS = {"is_parenthesis_root": "_Pa", "is_extra_dependency": "_E"}
_NOT_ANNOTATED = ("", "???")

Morphology = dict[str, tuple[str, str, str]]


def read_pml(path: Path, trees: Trees) -> Iterator[Sentence | Problem]:
    document = parse_xml(path)
    if document.tag != f"{NAMESPACE}adata":
        raise RehangError(f"{path} is XML, but not PML's analytical layer. Give the .a file.")
    morphology = _read_morphology(_morphology_path(path, document))
    opening = [f"# newdoc id = {cell(name_of(path))}"]
    for number, tree in enumerate(_members(document.find(f"{NAMESPACE}trees")), 1):
        name = cell(tree.get("id", str(number)))
        try:
            if sentence := _sentence(tree, [*opening, f"# sent_id = {name}"], morphology, trees):
                opening = []
                yield sentence
        except InvalidSentenceError as fault:
            yield Problem(str(path), fault.line, name, fault.cause)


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
    for word in parse_xml(path).iter(f"{NAMESPACE}m"):
        fields = _fields(word)
        lemma, tag = fields.get("lemma"), fields.get("tag")
        if not lemma and (chosen := _chosen_tag(word)) is not None:
            lemma, tag = chosen.get("lemma"), chosen.text
        morphology[word.get("id", "")] = cell(fields.get("form")), cell(lemma), cell(tag)
    return morphology


def _chosen_tag(word: Element) -> Element | None:
    """PDT-C has the lemma on the tag, and may list alternatives: the selected one counts.

    Failing that it is the recommended one, or the only one. An open choice gives no tag.
    """
    tag = word.find(f"{NAMESPACE}tag")
    options = [] if tag is None else tag.findall(f"{NAMESPACE}AM") or [tag]
    for flag in ("selected", "recommended"):
        for option in options:
            if option.get(flag) == "1":
                return option
    return options[0] if len(options) == 1 else None


def _fields(node: Element) -> dict[str, str]:
    children = node.iterchildren("*")
    return {child.tag.removeprefix(NAMESPACE): (child.text or "").strip() for child in children}


def _members(sequence: Element | None) -> list[Element]:
    """The members of a PML list. A lone member stands in the list's own element, with no <LM>."""
    if sequence is None:
        return []
    return sequence.findall(f"{NAMESPACE}LM") or ([sequence] if len(sequence) else [])


def _sentence(
    tree: Element, comments: list[str], morphology: Morphology, trees: Trees
) -> Sentence | None:
    rows = []
    pending = [(node, ROOT, "_Co") for node in _members(tree.find(f"{NAMESPACE}children"))]
    while pending:
        node, head, member_suffix = pending.pop()
        fields, line = _fields(node), line_of(node)
        reference = fields.get("m.rf", "").rpartition("#")[2]
        if reference not in morphology:
            cause = f"the word '{reference}' is not in the .m file. Use the one that belongs to it."
            raise InvalidSentenceError(line, cause)
        order = fields.get("ord", "")
        if not (order.isdecimal() and len(order) < 10 and int(order) > ROOT):
            raise InvalidSentenceError(line, "the node has no place. Give it an <ord> from 1 up.")
        function = fields.get("afun", "")
        label = function + (member_suffix if fields.get("is_member") == "1" else "")
        label += "".join(suffix for flag, suffix in _FLAGS.items() if fields.get(flag) == "1")
        label = "_" if function in _NOT_ANNOTATED else intern(label)
        rows.append((int(order), head, label, *morphology[reference]))
        below = member_suffix if function in _TRANSPARENT else _SUFFIXES.get(function, "_Co")
        children = _members(node.find(f"{NAMESPACE}children"))
        pending += [(child, int(order), below) for child in children]
    if not rows:
        return None

    line = line_of(tree)
    orders, parents, labels, forms, lemmas, tags = zip(*sorted(rows), strict=True)
    numbers = {order: number for number, order in enumerate((ROOT, *orders))}
    if len(numbers) <= len(orders):
        raise InvalidSentenceError(line, "two nodes have the same <ord>. Number them apart.")
    heads = [numbers[parent] for parent in parents]
    if "_" in labels and (set(labels) != {"_"} or not any(heads)):
        # The editor starts with every word on the root and no function. Arcs alone are a tree.
        arcs = zip(heads, labels, strict=True)
        heads = [NO_HEAD if arc == (ROOT, "_") else arc[0] for arc in arcs]
    if fault := tree_fault(heads, labels, trees):
        raise InvalidSentenceError(line, fault.cause)
    sentence = Sentence.of(
        forms, lemmas=lemmas, xpos=tags, heads=heads, labels=labels, comments=comments
    )
    return replace(sentence, line=line)
