from rehang.treebank.arrays import Words
from rehang.treebank.scheme import NO_SCHEME, load_scheme
from rehang.treebank.sentence import Sentence


def test_punctuation_is_the_schemes_role_or_else_unicodes():
    sentence = Sentence.of(
        ["-LRB-", "%", "$", "…"],
        upos=["PUNCT", "SYM", "SYM", "PUNCT"],
        labels=["punct", "root", "dep", "punct"],
    )
    for scheme, expected in ((load_scheme("ud"), [1, 0, 0, 1]), (NO_SCHEME, [0, 1, 0, 1])):
        assert scheme.is_punctuation(sentence) == expected
        assert Words([sentence], scheme).is_punctuation.tolist() == expected
