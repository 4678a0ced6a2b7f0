import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rehang
from rehang.treebank.reading import read
from rehang.treebank.sentence import is_tree

NAMESPACE = 'xmlns="http://ufal.mff.cuni.cz/pdt/pml/"'
WORDS = {"w4": "psi", "w1": "pro", "w2": "kočky", "w3": "a", "w5": "."}
MORPHOLOGY = (
    f"<mdata {NAMESPACE}><s>"
    + "".join(
        f'<m id="{name}"><form>{form}</form><lemma>{form}</lemma><tag>X</tag></m>'
        for name, form in WORDS.items()
    )
    + "</s></mdata>"
)
TREES = f"""<adata {NAMESPACE}>
<head><references><reffile id="m" name="mdata" href="t.m.gz"/></references></head>
<trees id="only"><ord>0</ord><children>
  <LM><m.rf>m#w3</m.rf><afun>Apos</afun><ord>30</ord><is_parenthesis_root>1</is_parenthesis_root>
    <children>
      <LM><m.rf>m#w4</m.rf><afun>ExD</afun><is_member>1</is_member><ord>40</ord></LM>
      <LM><m.rf>m#w1</m.rf><afun>AuxP</afun><ord>10</ord>
        <children><m.rf>m#w2</m.rf><afun>ExD</afun><is_member>1</is_member><ord>20</ord></children>
      </LM>
    </children>
  </LM>
  <LM><m.rf>m#w5</m.rf><afun>AuxK</afun><ord>50</ord></LM>
</children></trees></adata>"""
CSTS = """<csts lang=cs><doc><c><p n=1>
<s id="one">
<f cap>Žáby<l>žába<t>NNFP1<MMl>žába<MMt>NNFP1<MMt>NNFS2\
<MDl src="a">žába<MDt src="a">NNFS2<A>Sb<r>1<g>2
<f>spí<l>spát<t>VB-P-<MMl>spát<MMt>VB-P-<MDl src="a">spát<MDt src="a" w=0.9>VB-P-<A>Pred<r>2<g>0
<D>
<d>&amp;<l>&amp;<t>Z:---<A>AuxK<r>3<g>0
<s id="empty">
</c></doc></csts>
"""


def pml(folder, trees=TREES, morphology=MORPHOLOGY):
    (folder / "t.m").write_text(morphology)
    (folder / "t.a").write_text(trees)
    return folder / "t.a"


def test_pml_is_joined_by_reference_with_lone_members(tmp_path):
    (sentence,) = rehang.read(pml(tmp_path))
    assert (sentence.id, sentence.forms) == ("only", ("pro", "kočky", "a", "psi", "."))
    assert sentence.heads == (3, 1, 0, 3, 0)
    assert sentence.labels == ("AuxP", "ExD_Ap", "Apos_Pa", "ExD_Ap", "AuxK")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("m#w4", "m#w9", "line 6, sentence only: .*w9"),
        (">40<", ">30<", "same <ord>"),
        ("</adata>", "", "XML is broken"),
        ("t.m.gz", "other.m", "other.m.*missing"),
    ],
)
def test_broken_pml_is_refused(tmp_path, old, new, message):
    with pytest.raises(rehang.RehangError, match=message):
        rehang.read(pml(tmp_path, TREES.replace(old, new)))


def test_external_entities_are_not_loaded(tmp_path):
    (tmp_path / "private.txt").write_text("PRIVATE")
    doctype = f'<!DOCTYPE mdata [<!ENTITY x SYSTEM "{tmp_path / "private.txt"}">]>'
    (sentence,) = rehang.read(
        pml(tmp_path, morphology=doctype + MORPHOLOGY.replace("psi", "psi&x;"))
    )
    assert sentence.forms[3] == "psi"


def test_csts_has_manual_tagger_and_analyser_tags(tmp_path):
    (tmp_path / "no-extension").write_bytes(CSTS.encode("latin2"))
    (sentence,) = rehang.read(tmp_path / "no-extension")
    assert (sentence.forms, sentence.heads) == (("Žáby", "spí", "&"), (2, 0, 0))
    supplied = {name: [r.xpos for r in words[0]] for name, words in sentence.supplied}
    assert (sentence.xpos[0], supplied) == (
        "NNFP1",
        {"a": ["NNFS2"], "possible": ["NNFP1", "NNFS2"]},
    )


@settings(max_examples=200)
@given(
    st.booleans(), st.integers(0, 700), st.integers(0, 12), st.text("<>/&;\n 019_-gr", max_size=3)
)
def test_a_mutated_file_is_refused_or_gives_trees(tmp_path_factory, is_pml, place, cut, added):
    folder, text = tmp_path_factory.getbasetemp(), TREES if is_pml else CSTS
    place %= len(text)
    text = text[:place] + added + text[place + cut :]
    (folder / "t.csts").write_bytes(text.encode("latin2"))
    try:
        treebank = rehang.read(pml(folder, text) if is_pml else folder / "t.csts", scheme="none")
    except rehang.RehangError:
        return
    assert all(is_tree([max(head, 0) for head in sentence.heads]) for sentence in treebank)


@pytest.mark.parametrize(
    ("name", "words"), [("cs-pdt-sample", 7304), ("cs-cltt-prague", 34410), ("cs-csts", 5)]
)
def test_real_files_have_their_published_size(real, name, words):
    assert (real(name).words, real(name).scheme.name) == (words, "prague")


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ('<tag lemma="pes" src="orig">N1</tag>', ("pes", "N1")),
        ('<tag><AM lemma="a" recommended="1">A</AM><AM lemma="b" selected="1">B</AM></tag>', "bB"),
        ('<tag><AM lemma="a">A</AM><AM lemma="b" recommended="1">B</AM></tag>', "bB"),
        ('<tag><AM lemma="a">A</AM><AM lemma="b">B</AM></tag>', "__"),
    ],
)
def test_pdt_c_has_the_lemma_on_the_chosen_tag(tmp_path, tag, expected):
    morphology = MORPHOLOGY.replace("<lemma>psi</lemma><tag>X</tag>", tag)
    (sentence,) = rehang.read(pml(tmp_path, morphology=morphology))
    assert (sentence.lemmas[3], sentence.xpos[3]) == tuple(expected)


def test_an_extra_dependency_is_a_suffix(tmp_path):
    flag = "<is_extra_dependency>1</is_extra_dependency>"
    (sentence,) = rehang.read(pml(tmp_path, TREES.replace("<ord>40", flag + "<ord>40")))
    assert sentence.labels[3] == "ExD_Ap_E"


def test_a_word_that_waits_on_the_root_has_no_head(tmp_path):
    path = pml(tmp_path, TREES.replace("AuxK", "???"))
    assert read(path, trees="optional")[0].heads == (3, 1, 0, 3, -1)


def test_files_are_documents(tmp_path):
    assert rehang.read(pml(tmp_path))[0].comments[0] == "# newdoc id = t.a"
    (tmp_path / "t.csts").write_bytes((CSTS * 2).encode("latin2"))
    assert [s.comments[0] for s in rehang.read(tmp_path / "t.csts")] == ["# newdoc"] * 2
