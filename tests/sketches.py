"""Small trees written by hand, and random ones full of the words that transforms pick."""

from hypothesis import strategies as st

from rehang.transforms.catalogue import resolve
from rehang.transforms.engine.composition import Composition
from rehang.treebank.scheme import load_scheme
from rehang.treebank.sentence import Sentence

PRAGUE, UD, SUD, TALBANKEN = map(load_scheme, ("prague", "ud", "sud", "talbanken05"))

VOCABULARY = {
    "prague": (
        "N---2 N---1 R---2 Cn--4 Vs VB J^ Z: F%",
        "AuxP AuxP AuxY AuxC AuxV AuxX Atr Atr_Co ATR_CO Pnom Coord Coord Coord_Co Pred_Co",
    ),
    "ud": (
        "NOUN ADP NUM VERB AUX PUNCT",
        "case case fixed flat flat:foreign mark aux aux:pass cop conj conj cc punct nummod nmod",
    ),
    "sud": (
        "NOUN ADP NUM VERB AUX SCONJ",
        "comp:obj comp:aux@pass comp:pred conj:coord conj:coord cc punct unk flat@foreign det "
        "conj:coord@emb",
    ),
    "talbanken05": ("NN PR RO TP AV IK", "PA HD UK VG SP CC CC ++ IK DT"),
}
AWKWARD_LABELS = ("obj~x", "~", "a~", "conj~co.g", "case~adp.", "Coord~co.k~up.x", "č=1,2/3%41")


def tree(text):
    """`form/tag/head/label` for each word. A tag may carry features, as in `NOUN+Case=Gen`."""
    forms, tags, heads, labels = zip(*(word.split("/") for word in text.split()), strict=True)
    tags, _, feats = zip(*(tag.partition("+") for tag in tags), strict=True)
    return Sentence.of(
        forms,
        lemmas=forms,
        upos=tags,
        xpos=tags,
        feats=[cell or "_" for cell in feats],
        heads=map(int, heads),
        labels=labels,
    )


def brackets(sentence, labels=False):
    """`head(dependent, dependent)`, without marks."""

    def under(head):
        return ", ".join(show(w) for w, other in enumerate(sentence.heads, 1) if other == head)

    def show(word):
        label = f":{sentence.labels[word - 1].partition('~')[0]}" if labels else ""
        return sentence.forms[word - 1] + label + (f"({below})" if (below := under(word)) else "")

    return under(0)


def compose(names, scheme, **rules):
    return Composition(resolve([names], scheme, rules), scheme)


def random_sentence(random, scheme, length):
    tags, labels = (text.split() for text in VOCABULARY[scheme.name])
    order = random.sample(range(1, length + 1), length)
    heads = {order[0]: 0}
    for place, word in enumerate(order[1:], 1):
        heads[word] = random.choice(order[:place] + [0] * (not scheme.single_root))
    chosen = random.choices(tags, k=length)
    return Sentence.of(
        random.choices(["a", "b", "c", "etc"], k=length),
        lemmas=random.choices(["x", "Name"], k=length),
        upos=chosen,
        xpos=chosen,
        feats=random.choices(["_", "Voice=Pass", "Foreign=Yes", "Case=Gen"], k=length),
        heads=[heads[word] for word in sorted(heads)],
        labels=[random.choice(AWKWARD_LABELS if random.random() < 0.05 else labels) for _ in heads],
    )


def corpora(scheme, size=12):
    """Seeded, because drawing each cell through Hypothesis would take most of the time."""

    def build(random, length):
        return [random_sentence(random, scheme, length) for _ in range(size)]

    return st.builds(build, st.randoms(use_true_random=True), st.integers(1, 14))
