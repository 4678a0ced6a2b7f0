"""A tree as a still SVG image, for notebooks, where no script may run."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from rich.cells import cell_len

from rehang.reports.text.table import printable
from rehang.treebank.sentence import ROOT, Sentence

_STEP = 17
_TALLEST = 340
# With no font to measure, these are generous widths of a letter.
_WORD_LETTER, _LABEL_LETTER = 8.6, 6.6


class _Arc(NamedTuple):
    word: int
    head: int
    """Indices. A word on the root is its own head."""
    level: int


def _arcs(sentence: Sentence) -> Iterator[_Arc]:
    """Each arc one level above all that it spans. Unparsed words have none."""
    heads = list(enumerate(sentence.heads))
    spans = [
        (word, head - 1) for word, head in heads if 0 < head <= len(heads) and head - 1 != word
    ]
    skyline = [0] * len(heads)
    for word, head in sorted(spans, key=lambda span: abs(span[0] - span[1])):
        left, right = sorted((word, head))
        level = 1 + max(skyline[left:right])
        skyline[left:right] = [level] * (right - left)
        yield _Arc(word, head, level)
    yield from (_Arc(w, w, 1 + max(skyline[max(w - 1, 0) : w + 1])) for w, h in heads if h == ROOT)


def _is_right_to_left(sentence: Sentence) -> bool:
    kinds = Counter(map(unicodedata.bidirectional, "".join(sentence.forms)))
    return kinds["R"] + kinds["AL"] > kinds["L"]


def _places(sentence: Sentence) -> tuple[list[float], float]:
    """The middle of each word, and the whole width."""
    places: list[float] = []
    edge = 0.0
    labels = [_LABEL_LETTER * cell_len(label) + 22 for label in sentence.labels]
    for word, (form, head) in enumerate(zip(sentence.forms, sentence.heads, strict=True)):
        width = max(_WORD_LETTER * cell_len(form) + 12, labels[word] * (head == ROOT))
        place = edge + width / 2
        if word:
            before = labels[word - 1] * (sentence.heads[word - 1] > word)
            place = max(place, places[-1] + max(before, labels[word] * (ROOT < head <= word)))
        places.append(place)
        edge = place + width / 2
    return [edge - place for place in places] if _is_right_to_left(sentence) else places, edge


def _text(x: float, y: float, text: str, style: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(printable(text))}</text>'


def sentence_svg(sentence: Sentence) -> str:
    arcs = list(_arcs(sentence))
    places, width = _places(sentence)
    levels = max((arc.level for arc in arcs), default=0)
    step = min(_STEP, _TALLEST / max(levels, 1))
    base = round(levels * step) + 12
    lines, texts = [], []
    for word, head, level in arcs:
        end, top = places[word], base - 3 - level * step
        way = (end > places[head]) - (end < places[head])
        start = places[head] + way * (3 + 7 / level)
        curve = f"V{top + 7:.1f}q0 -7 {7 * way} -7H{end - 7 * way:.1f}q{7 * way} 0 {7 * way} 7"
        path = f"M{start:.1f} {base}{curve}" if way else f"M{end:.1f} {top:.1f}"
        lines.append(f'<path d="{path}V{base}m-3 -5l3 5l3 -5" fill="none" stroke="#8a9099"/>')
        halo = 'font-size="11" fill="#0068a5" stroke="#fff" stroke-width="5" paint-order="stroke"'
        texts.append(_text((start + end) / 2, top + 3.5, sentence.labels[word], halo))
    for place, form in zip(places, sentence.forms, strict=True):
        texts.append(_text(place, base + 17, form, 'font-size="14" fill="#1f2328"'))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{base + 26}" '
        'font-family="Helvetica, Arial, sans-serif" text-anchor="middle" stroke-linejoin="round" '
        f'style="background:#fff;max-width:none">{"".join(lines + texts)}</svg>'
    )
