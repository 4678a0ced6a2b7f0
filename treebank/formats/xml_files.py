"""What the readers of XML share: safe parsing, and text made fit for a column."""

from pathlib import Path
from sys import intern
from typing import cast
from unicodedata import normalize

from lxml import etree

from rehang.treebank.disk.files import open_bytes
from rehang.treebank.errors import RehangError

Element = etree._Element


def parse_xml(path: Path) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    with open_bytes(path) as stream:
        try:
            return etree.parse(stream, parser).getroot()
        except etree.XMLSyntaxError as error:
            raise RehangError(
                f"{path}, line {error.lineno}: the XML is broken ({error.msg}). Mend or replace it."
            ) from None


def line_of(element: Element) -> int:
    return cast(int, element.sourceline)


def cell(text: str | None) -> str:
    return intern(normalize("NFC", " ".join((text or "").split())) or "_")
