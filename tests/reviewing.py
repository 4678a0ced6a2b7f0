"""A small valid UD treebank, folders with set suggestions on it, and the official validator."""

from collections import Counter
from dataclasses import replace

import pandas as pd
from sketches import UD, tree

import rehang
from rehang.audit.result import Audit, save_audit
from rehang.audit.review.conventions import Conventions
from rehang.audit.review.review_file import Place, suggestion
from rehang.harness.store.run_folder import RunFolder
from rehang.treebank.schemes.structure import Arc
from rehang.treebank.treebank import Treebank

TEXTS = [
    "Ann/PROPN/2/nsubj fed/VERB/0/root cats/NOUN/2/obj in/ADP/5/case town/NOUN/2/obl "
    "./PUNCT/2/punct",
    "Bob/PROPN/2/nsubj met/VERB/0/root men/NOUN/2/obj in/ADP/5/case Rome/PROPN/2/obl "
    "./PUNCT/2/punct",
    "Eve/PROPN/2/nsubj had/VERB/0/root tea/NOUN/2/obj in/ADP/5/case cups/NOUN/2/obl "
    "./PUNCT/2/punct",
    "Rain/NOUN/2/nsubj fell/VERB/0/root ,/PUNCT/5/punct we/PRON/5/nsubj left/VERB/2/parataxis "
    "./PUNCT/2/punct",
    "The/DET/2/det dog/NOUN/7/nsubj of/ADP/4/case Al/PROPN/2/nmod be/AUX/7/cop "
    "not/PART+Polarity=Neg/7/advmod old/ADJ/0/root ,/PUNCT/11/punct and/CCONJ/11/cc "
    "will/AUX/11/aux run/VERB/7/conj (/PUNCT/14/punct two/NUM/14/nummod miles/NOUN/11/obj "
    ")/PUNCT/14/punct to/PART/17/mark eat/VERB/11/advcl",
    "My/DET+Poss=Yes/2/det pal/NOUN/4/nsubj Jo/PROPN/2/appos came/VERB/0/root "
    "because/SCONJ+ExtPos=ADP/8/case of/ADP/5/fixed Al/PROPN/8/nmod:poss some/NOUN+Typo=Yes/4/obl "
    "thing/X/8/goeswith ,/PUNCT/12/punct it/PRON/12/expl rains/VERB/4/parataxis !/PUNCT/4/punct",
]
PROPOSALS = [  # Group, sentence, word, new head, new label, further arcs.
    *((1, 1, 5, 3, "nmod"), (2, 4, 5, 0, "root", [(2, 5, "advcl"), (6, 5, "punct")])),
    *((1, 2, 5, 3, "nmod"), (3, 1, 3, 5, "nmod"), (1, 3, 5, 3, "nmod"), (4, 5, 14, 11, "obl")),
]
"""The first and the fourth make a cycle together."""


def ud_treebank(texts=TEXTS):
    sentences = []
    for number, s in enumerate(map(tree, texts), 1):
        lemmas = tuple("_" if tag == "X" else f for f, tag in zip(s.forms, s.upos, strict=True))
        deps = tuple(f"{head}:{label}" for head, label in zip(s.heads, s.labels, strict=True))
        deps = tuple(edge + ":in" * edge.endswith("2:obl") for edge in deps)
        comments = (f"# sent_id = s{number}", f"# text = {' '.join(s.forms)}")
        sentences.append(replace(s, lemmas=lemmas, deps=deps, comments=comments))
    return Treebank(tuple(sentences), UD)


def proposed(treebank, rank, group, number, word, head, label, also=()):
    s, arcs = treebank[number - 1], [Arc(*arc) for arc in also]
    ranked = {"rank": rank, "group": group, "score": 0.5, "evidence": f"Reason {rank}."}
    return suggestion(s, Place("", number), word, head, label, arcs) | ranked


def audited(folder, proposals=PROPOSALS, kind="audit"):
    """The folder of the audit, and the file that it is about."""
    treebank = ud_treebank()
    rehang.write(treebank, folder / "treebank.conllu")
    rows = [proposed(treebank, rank, *one) for rank, one in enumerate(proposals, 1)]
    shown = tuple(treebank[one[1] - 1] for one in proposals)
    with RunFolder(folder / "out", kind) as opened:
        conventions = Conventions.of(UD, treebank.sentences)
        save_audit(Audit(pd.DataFrame(rows), shown, {}, kind, conventions=conventions), opened)
    return folder / "out", folder / "treebank.conllu"


def changes(file, review):
    """What `correct` makes of a review file."""
    before, after = rehang.read(file), rehang.correct(file, review)
    return {
        (old.id, word + 1): (new.heads[word], new.labels[word])
        for old, new in zip(before, after, strict=True)
        for word in range(len(old))
        if (old.heads[word], old.labels[word]) != (new.heads[word], new.labels[word])
    }


def validator_errors(file, language="en", level=3):
    """How often `udvalidate` reports each error in each sentence."""
    from udtools.validator import Validator

    state = Validator(lang=language, level=level, output=None).validate_files([str(file)])
    return Counter((one.sentid, one.testid) for one in state.error_tracker if one.is_error())


def press(page, keys):
    for key in keys:
        page.keyboard.press(f"Shift+{key}" if key.isupper() else key)


def answers(page):
    return page.eval_on_selector_all("#rows > div", "items => items.map(item => item.className)")


def download(page, target):
    with page.expect_download() as started:
        page.click("#download")
    started.value.save_as(target)
    return target
