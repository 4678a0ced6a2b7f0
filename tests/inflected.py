"""A made-up language with cases, whose ambiguous endings only the context resolves."""

from dataclasses import replace
from random import Random

from rehang.treebank.scheme import NO_SCHEME, load_scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

STYLES = ("prague", "ud", "none")
CASES = {"1": "Nom", "2": "Gen", "4": "Acc", "6": "Loc"}
NOUN_ENDINGS = {"1": "ka", "2": "ke", "4": "ku", "6": "ke"}
PREPOSITIONS = {"2": "bez", "6": "pri"}
UPOS = {"NN": "NOUN", "AA": "ADJ", "RR": "ADP", "VB": "VERB", "Z:": "PUNCT"}
UD_LABELS = {"Sb": "nsubj", "Obj": "obj", "Pred": "root", "Atr": "amod", "AuxK": "punct"}


def inflected(count, seed=0, style="prague"):
    """Sentences of the shape: subject, verb, object, and perhaps a prepositional phrase."""
    random = Random(seed)
    sentences = tuple(_sentence(random, style) for _ in range(count))
    return Treebank(sentences, NO_SCHEME if style == "none" else load_scheme(style))


def scrambled(treebank, seed=0):
    """The same words, with the lemmas and tags of other words."""
    random = Random(seed)
    pool = [row for s in treebank for row in zip(s.lemmas, s.upos, s.xpos, s.feats, strict=True)]
    sentences = []
    for sentence in treebank:
        lemmas, upos, xpos, feats = zip(*random.choices(pool, k=len(sentence)), strict=True)
        sentences.append(replace(sentence, lemmas=lemmas, upos=upos, xpos=xpos, feats=feats))
    return treebank.with_sentences(sentences)


def _stem(random):
    return "".join(random.choice(letters) for letters in ("bdlmrst", "aeiou", "lnrs"))


def _sentence(random, style):
    rows = []

    def phrase(case, head, label):
        if random.random() < 0.5:  # One ending for every case.
            stem = _stem(random)
            rows.append([stem + "ni", stem + "ni", "AA", case, len(rows) + 2, "Atr"])
        stem = _stem(random)
        rows.append([stem + NOUN_ENDINGS[case], stem + "ka", "NN", case, head, label])

    phrase("1", None, "Sb")
    verb = rows[-1][4] = len(rows) + 1
    stem = _stem(random)
    rows.append([stem + "uje", stem + "ovat", "VB", "-", 0, "Pred"])
    phrase("4", verb, "Obj")
    if random.random() < 0.7:
        case = random.choice("26")
        rows.append([PREPOSITIONS[case], PREPOSITIONS[case], "RR", case, verb, "AuxP"])
        phrase(case, len(rows), "Adv")
    rows.append([".", ".", "Z:", "-", 0 if style == "prague" else verb, "AuxK"])
    forms, lemmas, kinds, cases, heads, labels = zip(*rows, strict=True)
    if style == "prague":
        tags = {"xpos": [f"{k}--{c}----------" for k, c in zip(kinds, cases, strict=True)]}
    else:
        feats = [f"Case={CASES[case]}" if case in CASES else "_" for case in cases]
        tags = {"upos": [UPOS[kind] for kind in kinds], "xpos": kinds, "feats": feats}
        labels = [UD_LABELS.get(label, "obl") for label in labels]
    return Sentence.of(forms, lemmas=lemmas, heads=heads, labels=labels, **tags)
