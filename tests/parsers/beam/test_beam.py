import json
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from rehang.parsers.beam.encoding import COLUMNS, VIEWS, encode
from rehang.parsers.beam.model import FORMAT
from rehang.parsers.beam.parser import BeamParser
from rehang.parsers.check import check_parser
from rehang.parsers.storage import loading_arrays, save_arrays
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import NO_SCHEME, load_scheme
from rehang.treebank.sentence import Reading, Sentence, is_tree
from rehang.treebank.treebank import Treebank

UD = load_scheme("ud")
PATTERNS = [
    ("DET NOUN VERB NOUN", [2, 3, 0, 3], "det nsubj root obj"),
    ("NOUN VERB ADV", [2, 0, 2], "nsubj root advmod"),
    ("ADJ VERB NOUN ADV", [3, 0, 2, 2], "amod root obj advmod"),  # Its arcs cross.
]


def toy(count, seed=0, scheme=UD):
    """Sentences whose tags tell their trees, and whose forms tell nothing."""
    dice = random.Random(seed)
    sentences = (
        Sentence.of(
            [f"w{dice.randrange(500)}" for _ in heads],
            upos=tags.split(),
            heads=heads,
            labels=labels.split(),
        )
        for tags, heads, labels in dice.choices(PATTERNS, k=count)
    )
    return Treebank(tuple(sentences), scheme)


def noise(lengths, scheme, seed=0, labels=5):
    """Random trees, most with several words on the root."""
    dice, sentences = random.Random(seed), []
    for length in lengths:
        order = dice.sample(range(1, length + 1), length)
        heads = {word: dice.choice([0, *order[:n]]) for n, word in enumerate(order)}
        sentences.append(
            Sentence.of(
                dice.choices("abcdefg,", k=length),
                upos=dice.choices("NVA", k=length),
                heads=[heads[word] for word in sorted(heads)],
                labels=[f"x~{dice.randrange(labels)}" for _ in order],
            )
        )
    return Treebank(tuple(sentences), scheme)


def trees(sentences):
    return [(sentence.heads, sentence.labels) for sentence in sentences]


def parsed(model, sentences):
    return model.parse([sentence.blind() for sentence in sentences])


def saved(model, folder):
    folder.mkdir(exist_ok=True)
    model.save(folder)
    return [path.read_bytes() for path in sorted(folder.iterdir())]


@pytest.fixture(scope="module")
def model():
    return BeamParser().train(toy(200), seed=1)


def test_it_learns_heads_and_labels_also_of_crossing_arcs(model):
    gold = toy(50, seed=1)
    assert trees(parsed(model, gold)) == trees(gold)


def test_it_keeps_to_the_protocol():
    assert check_parser(BeamParser(), toy(100)) == []


def test_three_sentences_are_enough():
    gold = Treebank(tuple({s.heads: s for s in toy(30)}.values()), UD)
    assert trees(parsed(BeamParser().train(gold, 0), gold)) == trees(gold)


@pytest.mark.parametrize("scheme", [UD, NO_SCHEME])
@pytest.mark.parametrize("width", [1, 15])
def test_noise_gives_trees_that_obey_the_scheme(scheme, width):
    train = noise([*range(1, 25), 300], scheme, labels=400)
    output = parsed(BeamParser(width).train(train, 0), noise([0, *range(60)], scheme, seed=1))
    assert all(is_tree(sentence.heads) for sentence in output)
    assert (max(sentence.heads.count(0) for sentence in output) == 1) == scheme.single_root

    def uses(sentences):
        return {(h == 0, x) for s in sentences for h, x in zip(s.heads, s.labels, strict=True)}

    assert uses(output) <= uses(train)


def test_the_longest_sentence():
    chain = Sentence.of(["a"] * 5000, heads=range(5000), labels=["dep"] * 5000)
    model = BeamParser(passes=1).train(Treebank((chain, *noise([5000], UD)), UD), 0)
    (sentence,) = parsed(model, [chain])
    assert len(sentence.heads) == 5000
    assert is_tree(sentence.heads)


def test_a_parse_depends_on_its_own_words_and_tags_only():
    model = BeamParser().train(noise(range(1, 30), UD), 0)
    text = noise([7, 20, 3, 12] * 120, UD, seed=2)
    telling = [replace(s, deps=s.labels, misc=s.labels, comments=("# x",)) for s in text]
    assert trees(model.parse(telling)) == trees(parsed(model, [s])[0] for s in text)


def test_seed_and_order_decide_the_bytes(tmp_path):
    def stored(treebank, seed):
        return saved(BeamParser().train(treebank, seed), tmp_path)

    gold = toy(60)
    assert stored(gold, 1) == stored(gold, 1) != stored(gold, -1)
    assert stored(gold, 1) != stored(gold[::-1], 1)


def test_label_scores_are_log_probabilities_for_the_given_heads(model):
    gold = toy(20, seed=3)
    scores = model.label_scores(gold)
    assert np.allclose(np.exp(scores).sum(axis=1), 1, atol=1e-4)
    assert [model.labels[n] for n in scores.argmax(axis=1)] == [x for s in gold for x in s.labels]
    chains = [s.with_tree(range(len(s)), s.labels) for s in gold]
    assert not np.allclose(model.label_scores(chains), scores, atol=0.1)
    assert model.label_scores([]).shape == (0, len(model.labels))


def ambiguous(share):
    """The middle word is probably a noun, and belongs to the last one if it is an adjective."""
    middle = Reading("x", "NOUN", "_", "_", 0.5), Reading("x", "ADJ", "_", "_", share)
    rest = Reading("x", "PRON", "_", "_", 0.5 - share)
    verb, noun = (Reading("x", tag, "_", "_") for tag in ("VERB", "NOUN"))
    heads, label = ([0, 3, 1], "amod") if share > 0.25 else ([0, 1, 1], "iobj")
    sentence = Sentence.of(
        "xxx", upos=["VERB", "NOUN", "NOUN"], heads=heads, labels=["root", label, "obj"]
    )
    return replace(sentence, readings=((verb,), (*middle, rest), (noun,)))


def test_weights_alone_can_decide_heads_and_labels():
    gold = [ambiguous(0.375), ambiguous(0.125)]
    model = BeamParser().train(Treebank(tuple(gold * 300), UD), 0)
    assert trees(parsed(model, gold)) == trees(gold)


def test_each_reading_gets_its_share_of_the_views():
    views = encode([toy(1)[0], ambiguous(0.375)], UD, ()).views
    _, counts = np.unique(views[:, -3, COLUMNS.index("pos")], return_counts=True)
    assert sorted(counts / VIEWS) == [0.125, 0.375, 0.5]


def test_one_sure_reading_is_a_plain_tag():
    model = BeamParser().train(noise(range(1, 30), UD), 0)
    text = noise(range(1, 30), UD, seed=4)
    sure = [
        replace(s, readings=tuple((Reading("_", tag, "_", "_"),) for tag in s.upos)) for s in text
    ]
    assert trees(parsed(model, sure)) == trees(parsed(model, text))


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ([], "no sentences"),
        ([Sentence.of("ab")], "not a well-formed tree"),
        ([Sentence.of("ab", heads=[2, 1])], "not a well-formed tree"),
        ([Sentence.of("ab", heads=[0, 9])], "not a well-formed tree"),
        ([replace(ambiguous(0.1), readings=((), (), ()))], "one reading or more"),
        ([ambiguous(float("nan"))], "weight outside"),
    ],
)
def test_bad_training_data_is_refused(sentences, message):
    with pytest.raises(RehangError, match=message):
        BeamParser().train(Treebank(tuple(sentences), UD), 0)


@pytest.mark.parametrize("settings", [{"width": 0}, {"width": 16}, {"width": 2.5}, {"passes": 0}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(RehangError, match="must be"):
        BeamParser(**settings)


def test_a_loaded_model_is_the_same(model, tmp_path):
    before = saved(model, tmp_path / "a")
    loaded = BeamParser(width=1).load(tmp_path / "a")
    assert saved(loaded, tmp_path / "b") == before
    assert (loaded.label_scores(toy(5)) == model.label_scores(toy(5))).all()


@pytest.mark.parametrize("name", ["beam.json", "beam.npz"])
def test_a_damaged_file_is_reported(model, tmp_path, name):
    model.save(tmp_path)
    path = tmp_path / name
    data = path.read_bytes()
    middle = len(data) // 2
    flipped = data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
    for damaged in (b"", b"[]", data[:middle], flipped):
        path.write_bytes(damaged)
        with pytest.raises(RehangError, match="damaged"):
            BeamParser().load(tmp_path)
    path.unlink()
    with pytest.raises(RehangError, match="incomplete"):
        BeamParser().load(tmp_path)


def test_arrays_that_do_not_fit_each_other_are_reported(model, tmp_path):
    model.save(tmp_path)
    with loading_arrays(tmp_path, "beam", FORMAT) as stored:
        settings, arrays = stored
    for name, array in arrays.items():
        for wrong in (array[:-1], array[:0], array.astype(np.float64)):
            save_arrays(tmp_path, "beam", FORMAT, settings, {**arrays, name: wrong})
            with pytest.raises(RehangError, match="damaged"):
                BeamParser().load(tmp_path)


def test_a_newer_model_is_reported(model, tmp_path):
    model.save(tmp_path)
    (tmp_path / "beam.json").write_text(json.dumps({"format": FORMAT.version + 1}))
    with pytest.raises(RehangError, match="newer Rehang"):
        BeamParser().load(tmp_path)


def test_the_settings_load_without_numba():
    code = "import sys, rehang.parsers.beam.parser; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(("name", "floor"), [("hu-szeged", 0.78), ("cs-fictree-prague", 0.825)])
def test_accuracy_on_real_treebanks(real, name, floor):
    dev = real(name, "dev")
    output = parsed(BeamParser().train(real(name, "train"), 0), dev)

    def arcs(sentences):
        return [arc for s in sentences for arc in zip(s.heads, s.labels, strict=True)]

    right = sum(a == b for a, b in zip(arcs(output), arcs(dev), strict=True))
    assert right / dev.words > floor
