import random
from dataclasses import replace

import pytest

from rehang.parsers.check import check_parser
from rehang.parsers.external.udpipe import UDPipeParser
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import load_scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

SMALL = UDPipeParser(iterations=5, hidden_layer=30, structured_interval=0)
NOUN, VERB = "NNIS1-----A----", "VB-S---3P-AA---"


def pairs(scheme, column, tags, labels=("Atr~c1", "Pred", "AuxK"), last_head=0):
    """Sentences of like forms, where only the tags tell which of two words is the head."""
    forward = Sentence.of(
        ["x y", "x y", "."],
        heads=[2, 0, last_head and 2],
        labels=labels,
        **{column: [*tags, "Z:"]},
    )
    backward = Sentence.of(
        forward.forms,
        heads=[0, 1, last_head and 1],
        labels=[labels[1], labels[0], labels[2]],
        **{column: [*reversed(tags), "Z:"]},
    )
    sentences = random.Random(0).choices([forward, backward], k=60)
    return Treebank(tuple(sentences), load_scheme(scheme))


@pytest.mark.parametrize(
    "treebank",
    [
        pairs("prague", "xpos", (NOUN, VERB)),
        pairs("prague", "xpos", (NOUN, "NNFS1-----A----")),
        pairs("prague", "xpos", (f"{NOUN}/NNIS4-----A----", f"{NOUN}/{VERB}")),
        pairs("none", "xpos", ("NN", "VV")),
        pairs("ud", "upos", ("NOUN", "VERB"), ("nsubj~c1", "root~v", "punct"), last_head=1),
        pairs("ud", "feats", ("Case=Acc,Nom", "Case=Acc"), ("nmod", "root", "punct"), last_head=1),
    ],
    ids=["positional", "gender-only", "long-tags", "other-xpos", "marked-root", "features"],
)
def test_it_sees_the_tags_and_gives_back_roots_and_marks(treebank):
    assert SMALL.train(treebank, 1).parse([s.blind() for s in treebank]) == list(treebank)


def test_it_conforms_and_keeps_off_the_terminal(capfd):
    assert check_parser(SMALL, pairs("prague", "xpos", (NOUN, VERB))) == []
    assert capfd.readouterr() == ("", "")


def test_the_seed_and_the_options_change_the_model():
    treebank = pairs("prague", "xpos", (NOUN, VERB))
    model = SMALL.train(treebank, 1).content
    assert SMALL.train(treebank, 2).content != model
    assert len(replace(SMALL, hidden_layer=10).train(treebank, 1).content) < len(model) / 2


def test_its_own_complaint_is_shown():
    parser = replace(SMALL, transition_system="swap", transition_oracle="dynamic")
    with pytest.raises(RehangError, match=r"(?s)Training udpipe failed.*oracle"):
        parser.train(pairs("none", "xpos", ("NN", "VV")), 1)
