from rehang.treebank.matching import (
    REVISED_TEXT,
    are_parallel,
    by_words,
    pair_sentences,
    same_words,
)
from rehang.treebank.sentence import Sentence


def sentences(*texts):
    """A text may start with `id:`."""
    parts = (text.rpartition(":") for text in texts)
    return [
        Sentence.of(words.split(), comments=[f"# sent_id = {name}"] if name else [])
        for name, _, words in parts
    ]


def test_sentences_pair_in_any_order_with_repeats_and_strays():
    ours = sentences("yes", "only ours", "can not go", "yes", "yes")
    theirs = sentences("cannot go", "yes", "only theirs", "yes")
    assert pair_sentences(ours, theirs) == {0: 1, 2: 0, 3: 3}
    assert pair_sentences(ours, theirs, [by_words], reuse=True) == {0: 1, 3: 3, 4: 1}


def test_ids_tell_repeats_apart_and_find_respelt_sentences():
    ours = sentences("a:yes", "b:yes", "c:teh red cat", "one")
    theirs = sentences("b:yes", "a:yes", "c:the red cat", "two")
    assert pair_sentences(ours, theirs) == {0: 1, 1: 0}
    assert pair_sentences(ours, theirs, REVISED_TEXT) == {0: 1, 1: 0, 2: 2}
    assert same_words(ours[2], theirs[2]) == [(1, 1), (2, 2)]
    assert same_words(*sentences("the red cat", "the old dog")) == []


def test_parallel_versions_may_differ_in_a_tenth_of_their_sentences():
    assert are_parallel("abcdefghij", "abcdefghiX")
    assert not are_parallel("abcdefghij", "bacdefghij")
    assert not are_parallel("abcdefghij", "abcdefghi")
