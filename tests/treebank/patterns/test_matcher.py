"""The matcher against brute force: random requests, each clause with its meaning spelt out."""

import pickle
import re
from itertools import product
from random import Random

import pytest
from sketches import UD, tree

from rehang.treebank.arrays import Words
from rehang.treebank.errors import RehangError
from rehang.treebank.patterns.matcher import Matcher
from rehang.treebank.patterns.syntax import parse_request
from rehang.treebank.schemes.conditions import Condition
from rehang.treebank.sentence import Sentence

LABELS = ["obj", "obl", "obl:arg", "comp:obj@x"]
STRUCTURES = {
    "[]": lambda w: True,
    "[upos]": lambda w: "upos" in w,
    "[upos=N]": lambda w: w.get("upos") == "N",
    "[upos=N|V]": lambda w: w.get("upos") in ("N", "V"),
    "[upos<>N|V]": lambda w: w.get("upos") == "A",
    '[form=re"a.*"]': lambda w: w["form"].startswith("a"),
    "[form<>/A/i]": lambda w: w["form"] != "a",
    "[!Case, lemma=*]": lambda w: "Case" not in w and "lemma" in w,
    "[Case<>Gen]": lambda w: w.get("Case") == "Nom",
    "[Gloss=x]": lambda w: w.get("Gloss") == "x",
    "[!Gloss]": lambda w: "Gloss" not in w,
    "[Number__psor]|[upos=V, !Case]": lambda w: (
        "Number[psor]" in w or (w.get("upos") == "V" and "Case" not in w)
    ),
}
EDGES = {
    "->": LABELS,
    "-[obl]->": ["obl"],
    "-[obj|comp:obj@x]->": ["obj", "comp:obj@x"],
    "-[^obj|obl]->": ["obl:arg", "comp:obj@x"],
    r'-[re"ob\(j\|l\)"]->': ["obj", "obl"],
    "-[1=obl]->": ["obl", "obl:arg"],
    "-[2=*, !deep]->": ["obl:arg"],
    "-[2<>arg]->": ["comp:obj@x"],
}
RELATIONS = {
    "{} < {}": lambda a, b: a["at"] + 1 == b["at"],
    "{} > {}": lambda a, b: a["at"] - 1 == b["at"],
    "{} << {}": lambda a, b: a["at"] < b["at"],
    "{} >> {}": lambda a, b: a["at"] > b["at"],
    "{} ->> {}": lambda a, b: a["at"] in b["above"],
    "{}.__id__ < {}.__id__": lambda a, b: a["at"] < b["at"],
    "length({}, {}) <= 2": lambda a, b: abs(a["at"] - b["at"]) <= 2,
    "delta({}, {}) = -2": lambda a, b: b["at"] - a["at"] == -2,
    "{}.lemma = {}.form": lambda a, b: a.get("lemma") == b["form"],
    "{}.Case <> {}.Case": lambda a, b: {a.get("Case"), b.get("Case")} == {"Gen", "Nom"},
    '{}.upos = "N"; {}.form <> "b"': lambda a, b: a.get("upos") == "N" and b["form"] != "b",
}


def random_sentence(random):
    """With several roots, and now and then a word without a head."""
    length = random.randint(1, 6)
    order = random.sample(range(1, length + 1), length)
    heads = {word: random.choice([0, *order[:at], *order[:at]]) for at, word in enumerate(order)}
    if random.random() < 0.1:
        heads[order[-1]] = -1
    return Sentence.of(
        random.choices(["a", "ab", "b"], k=length),
        lemmas=random.choices(["a", "b", "_"], k=length),
        upos=random.choices("NVA", k=length),
        feats=random.choices(["_", "Case=Gen", "Case=Nom|Number[psor]=S", "Gloss=y"], k=length),
        misc=random.choices(["_", "Gloss=x"], k=length),
        heads=[heads[word] for word in sorted(heads)],
        labels=["_" if heads[word] < 0 else random.choice(LABELS) for word in sorted(heads)],
    )


def graph(sentence):
    """The anchor and the words, as dictionaries."""
    words = [{"at": 0, "form": "__0__", "above": []}]
    for at in range(len(sentence)):
        items = f"{sentence.misc[at]}|{sentence.feats[at]}"
        above = [sentence.heads[at]]
        while above[-1] > 0:
            above.append(sentence.heads[above[-1] - 1])
        word = {"at": at + 1, "form": sentence.forms[at], "upos": sentence.upos[at], "above": above}
        word |= {"label": sentence.labels[at], **dict(re.findall(r"([^|=]+)=([^|]+)", items))}
        words.append(word | ({"lemma": sentence.lemmas[at]} if sentence.lemmas[at] != "_" else {}))
    return words


def random_clause(random, names):
    """Its text, and a function of the bound words and of all the words."""
    a, b = random.sample(names, 2) if len(names) > 1 else names * 2
    arrow, labels = random.choice(list(EDGES.items()))

    def hangs(head, word):
        return word["above"][:1] == [head["at"]] and word["label"] in labels

    structure, passes = random.choice(list(STRUCTURES.items()))
    relation, holds = random.choice(list(RELATIONS.items()))
    clauses = [
        (f"{a} {structure}", lambda m, _: passes(m[a])),
        (f"{a} {arrow} {b}", lambda m, _: hangs(m[a], m[b])),
        (relation.format(a, b), lambda m, _: holds(m[a], m[b])),
        (f"{a} {arrow} *", lambda m, words: any(hangs(m[a], word) for word in words)),
        (f"* {arrow} {a}", lambda m, words: any(hangs(word, m[a]) for word in words)),
    ]
    return random.choices(clauses, [3, 4, 3, 1, 1])[0]


def random_block(random, keyword, new, given=()):
    clauses = [random_clause(random, [*given, *new]) for _ in range(random.randint(1, 3))]
    texts = [f"{name} []" for name in new] + [text for text, _ in clauses]

    def extensions(bound, words):
        for chosen in product(words, repeat=len(new)):
            match = bound | dict(zip(new, chosen, strict=True))
            apart = [word["at"] for name, word in match.items() if not name.endswith("$")]
            if len(set(apart)) == len(apart) and all(holds(match, words) for _, holds in clauses):
                yield match

    return f"{keyword} {{ {'; '.join(texts)} }}", extensions


def test_random_requests_match_what_brute_force_finds():
    random, with_matches = Random(0), 0
    for _ in range(500):
        names = random.sample(["A", "B", "C", "D$"], random.randint(1, 3))
        text, matches = random_block(random, "pattern", names)
        filters = []
        for keyword in random.choices(["with", "without"], k=random.randint(0, 2)):
            new = random.sample(["X", "Y", "Z$"], random.randint(0, 2))
            block, extensions = random_block(random, keyword, new, names)
            text = random.choice([f"{text} {block}", f"{block}\n{text}"])
            filters.append((extensions, keyword == "with"))
        matcher, found = Matcher(parse_request(text)), False
        for sentence in (random_sentence(random) for _ in range(5)):
            words = graph(sentence)
            expected = [
                tuple(word["at"] for word in match.values())
                for match in matches({}, words)
                if all(any(extend(match, words)) == wanted for extend, wanted in filters)
            ]
            assert matcher.matches(sentence) == expected, (text, sentence)
            found |= bool(expected)
        with_matches += found
    assert with_matches > 150


@pytest.mark.parametrize(
    ("table", "pattern"),
    [
        ({"upos": ["N", "V"], "not_form": "b"}, "pattern { X [upos=N|V, form<>b] }"),
        ({"label": "obl", "head": {"feats": "Case=Gen"}}, "pattern { H[Case=Gen]; H-[1=obl]->X }"),
        (
            {"head": [{"upos": "N", "head": {"upos": "V"}}, {"upos": "A"}]},
            ["pattern { G [upos=V]; H [upos=N]; G -> H; H -> X }", "pattern { H[upos=A]; H -> X }"],
        ),
    ],
)
def test_a_table_and_its_pattern_pick_the_same_words_by_sentence_and_as_arrays(table, pattern):
    random = Random(1)
    words = Words([random_sentence(random) for _ in range(200)], UD)
    expected = words.pick(Condition(table).pick).tolist()
    assert 0 < sum(expected) < len(expected)
    for source in (table, {"pattern": pattern, "word": "X"}):
        condition = pickle.loads(pickle.dumps(Condition(source)))
        assert words.pick(condition.pick).tolist() == words.meeting(condition).tolist() == expected


def test_other_tests_of_the_table_are_put_to_the_word():
    sentence = tree("go/V/0/root home/N/1/obl now/A/1/obl")
    table = {"pattern": "pattern { V -[obl]-> X }", "upos": "A", "head": {"form": "GO"}}
    assert Condition(table).pick(sentence) == [False, False, True]


def test_a_cycle_or_a_stray_head_does_no_harm():
    sentence = Sentence.of("abc", heads=[2, 1, 9])
    assert Matcher(parse_request("pattern { A ->> B }")).matches(sentence) == [(1, 2), (2, 1)]
    assert Matcher(parse_request("pattern { A -> B }")).matches(sentence) == [(1, 2), (2, 1)]


@pytest.mark.parametrize(
    "pattern",
    [
        "pattern { A []; B []; C []; D [] }",
        "pattern { A [] } without { B []; C []; D []; B << C; C << D; D << B }",
    ],
)
def test_an_explosion_is_stopped_but_all_pairs_of_a_long_sentence_are_not(pattern):
    with pytest.raises(RehangError, match=r"explode.* 60 words of sentence 'a a a"):
        Matcher(parse_request(pattern)).matches(Sentence.of("a" * 60))
    pairs = Matcher(parse_request("pattern { A [upos]; B [upos]; A << B }"))
    assert len(pairs.matches(Sentence.of("a" * 400, upos="N" * 400))) == 400 * 399 / 2
