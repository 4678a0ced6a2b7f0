"""Small runs with awkward content, made once, and a browser to open their pages."""

import shutil
from dataclasses import replace
from random import Random

import pandas as pd
import pytest
from support import TagPairParser, tree

import rehang
from rehang.audit.result import Audit, save_audit
from rehang.audit.review.review_file import Place, suggestion
from rehang.harness.store.run_folder import RunFolder
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

BROWSER_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
SCRIPT = "</script><script>window.hacked=1</script>"
IMAGE = "<img/src=x/onerror=window.hacked=1>"
FORMULA = r"$\bad{_&%#"


def awkward_sentences():
    """Markup, formulas, Hebrew and 500 words, among plain sentences."""
    plain = tree("the/2/det dog/3/nsubj saw/0/root a/5/det cat/3/obj today/3/obl")
    sentences = [
        replace(plain, forms=(SCRIPT, IMAGE, "=SUM(", '"', "007", "<!--")),
        tree("הכלב/2/nsubj ראה/0/root את/4/case החתול/2/obj היום/2/obl ./2/punct"),
        Sentence.of(
            [f"word{n}" for n in range(1, 501)],
            heads=[0, *(n + 1 if n % 2 == 0 and n < 500 else 1 for n in range(2, 501))],
            labels=["root", *("cc" if n % 2 == 0 else "conj" for n in range(2, 501))],
        ),
        *[replace(plain, labels=(*plain.labels[:5], FORMULA + "$"))] * 5,
        *[plain] * 60,
    ]
    return [replace(s, comments=(f"# sent_id = s{n}",)) for n, s in enumerate(sentences, 1)]


def spoilt(sentences, rate, seed):
    """Hang some words on the root's word, and give others the label of their neighbour."""
    random, parses = Random(seed), []
    for s in sentences:
        top = s.heads.index(0) + 1
        heads = [top if head and random.random() < rate else head for head in s.heads]
        labels = [s.labels[n - (random.random() < rate / 3)] for n in range(len(s))]
        parses.append(s.with_tree(heads, labels))
    return parses


@pytest.fixture(scope="session")
def contest(tmp_path_factory):
    """A run of `score`: a poor system, a good one, and a worse one with an awkward name."""
    folder, gold = tmp_path_factory.mktemp("contest"), awkward_sentences()
    rates = {"poor": 0.5, "good": 0.1, f"_[{FORMULA}$ <b>|": 0.9}
    systems = [
        Treebank(tuple(spoilt(gold, rate, seed)), name=name)
        for seed, (name, rate) in enumerate(rates.items())
    ]
    rehang.score(Treebank(tuple(gold), name=IMAGE), *systems, out=folder, scheme="ud")
    return rehang.load_run(folder)


def _study(command, folder, **settings):
    settings = {"parsers": [TagPairParser()], "seeds": 2, "folds": 2, "jobs": 1} | settings
    return command(rehang.sample()[:150], folder, **settings)


@pytest.fixture(scope="session")
def ablation(tmp_path_factory):
    variants = ["numeral-head", "compound-preposition-chain+numeral-dependent", "placebo"]
    return _study(rehang.ablate, tmp_path_factory.mktemp("ablation"), transforms=variants)


@pytest.fixture(scope="session")
def crossed(tmp_path_factory):
    """Two parsers, two tag sources, a user's rule and a vote."""
    return _study(
        rehang.ablate,
        tmp_path_factory.mktemp("crossed"),
        parsers=[TagPairParser(), "counts"],
        tags=["gold", "noise:0.3"],
        rules={"adv": {"label": "Adv", "edit": "swap"}},
        transforms=["vote:baseline,adv,numeral-head", "adv", "placebo"],
        seeds=1,
    )


@pytest.fixture(scope="session")
def trade_off(tmp_path_factory):
    """A run of `score` whose second system has more heads right, and fewer labels."""
    folder, gold = tmp_path_factory.mktemp("trade-off"), awkward_sentences()[3:]
    mislabelled = [s.with_tree(s.heads, ("dep", "dep", "root", "dep", *s.labels[4:])) for s in gold]
    parses = {"first": spoilt(gold, 0.4, 1), "second": mislabelled}
    systems = (Treebank(tuple(parse), name=name) for name, parse in parses.items())
    rehang.score(Treebank(tuple(gold)), *systems, out=folder, scheme="ud")
    return rehang.load_run(folder)


@pytest.fixture(scope="session")
def advice(tmp_path_factory):
    variants = ["numeral-head", "numeral-dependent", "coordination-chain", "punctuation"]
    return _study(rehang.advise, tmp_path_factory.mktemp("advice"), transforms=variants)


@pytest.fixture(scope="session")
def curve(tmp_path_factory):
    return _study(rehang.curve, tmp_path_factory.mktemp("curve"), vary="size", levels=[0.05, 0.5])


@pytest.fixture(scope="session")
def audited(tmp_path_factory):
    """The folder of an audit with six set suggestions, and the file that they are about."""
    folder, sentences = tmp_path_factory.mktemp("audit"), awkward_sentences()
    rehang.write(Treebank(tuple(sentences)), folder / "treebank.conllu")
    proposals = [  # Group, sentence, word, new head, new label.
        *((1, 1, 4, 2, "det"), (2, 9, 6, 5, "nmod"), (3, 2, 5, 4, "nmod")),
        *((2, 10, 6, 5, "nmod"), (4, 3, 301, 299, "conj"), (2, 11, 6, 5, "nmod")),
    ]
    rows = []
    for rank, (group, number, word, head, label) in enumerate(proposals, 1):
        s = sentences[number - 1]
        rows.append(
            suggestion(s, Place("", number), word, head, label)
            | {"rank": rank, "group": group, "score": 1 / rank}
            | {"evidence": f"As {s.forms[0]} shows."}
        )
    shown = tuple(sentences[proposal[1] - 1] for proposal in proposals)
    tables = {"summary": pd.DataFrame({"what": ["rows", "a|b"], "count": [6, 1200]})}
    with RunFolder(folder / "out", "audit") as opened:
        save_audit(Audit(pd.DataFrame(rows), shown, tables, "command:audit", SCRIPT), opened)
    rehang.write_report(folder / "out")
    return folder / "out", folder / "treebank.conllu"


@pytest.fixture(scope="session")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=BROWSER_FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a folder's report. No page may raise an error, run a word, or ask for another file."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(15_000)

    def open_page(folder, width=1200, height=800, address=None):
        """`address` is that of a server, which the page may then ask."""
        own = address.partition("?")[0] if address else (folder / "report.html").as_uri()
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith((own, "data:")) or faults.append(r.url))
        page.set_viewport_size({"width": width, "height": height})
        page.goto(address or own)
        return page

    yield open_page
    assert not any(page.evaluate("window.hacked") for page in context.pages)
    context.close()
    assert not faults
