"""A synthetic Czech treebank in Prague style, for demos and tests.

A toy grammar generates it, so its scores are no evidence of anything. It holds each construction
of Zeman's paper, with the same kinds of inconsistency.
"""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from rehang.treebank.scheme import load_scheme
from rehang.treebank.sentence import ROOT, Sentence
from rehang.treebank.treebank import Treebank

NOMINATIVE, GENITIVE, DATIVE, ACCUSATIVE, LOCATIVE, INSTRUMENTAL = CASES = "123467"
# Endings in the order of CASES, by gender (I is masculine inanimate) and number.
_NOUN_ENDINGS = {
    "IS": ",u,u,,u,em",
    "IP": "y,ů,ům,y,ech,y",
    "FS": "a,y,ě,u,ě,ou",
    "FP": "y,,ám,y,ách,ami",
}
_ADJECTIVE_ENDINGS = {"IS": "ý,ého,ému,ý,ém,ým", "FS": "á,é,é,ou,é,ou"} | dict.fromkeys(
    ("IP", "FP"), "é,ých,ým,é,ých,ými"
)
_THINGS = {"I": "plán projekt program model sklad výbor", "F": "zpráv cen budov oprav dohod výstav"}
_AGENTS = {"I": "úřad soud výbor senát", "F": "vlád rad skupin stran"}
_ADJECTIVES = "nov star velk mal dobr městsk"
_VERBS = {"připravi": "připraven", "schváli": "schválen", "koupi": "koupen", "změni": "změněn"}
_PREPOSITIONS = {"bez": GENITIVE, "do": GENITIVE, "k": DATIVE, "pro": ACCUSATIVE, "o": LOCATIVE}
_PREPOSITIONS |= {"na": LOCATIVE, "po": LOCATIVE, "před": INSTRUMENTAL}
# Form, lemma and the start of the tag of each part; then the case of the complement.
_COMPOUND_PREPOSITIONS = (
    ("v v RR--6; rámci rámec NNIS6", GENITIVE),
    ("na na RR--6; základě základ NNIS6", GENITIVE),
    ("z z RR--2; hlediska hledisko NNNS2", GENITIVE),
    ("na na RR--4; rozdíl rozdíl NNIS4; od od RR--2", GENITIVE),
    ("bez bez RR--2; ohledu ohled NNIS2; na na RR--4", ACCUSATIVE),
)
_FOREIGN_PHRASES = (
    "Bank bank_,t NNFXX; of of_,t RR--X; Rivers river_,t NNIXX",
    "Blue blue_,t AAXXX; Harbour harbour_,t NNIXX; Group group_,t NNFXX",
    "House house_,t NNIXX; of of_,t RR--X; Green green_,t AAXXX; Glass glass_,t NNIXX",
    "Open open_,t AAXXX; Road road_,t NNFXX",
)


@dataclass(eq=False)
class _Word:
    form: str
    lemma: str
    tag: str
    label: str
    head: _Word | None = None


class _Phrase(NamedTuple):
    top: _Word
    words: list[_Word]


def _word(form: str, label: str, tag: str, lemma: str = "") -> _Phrase:
    word = _Word(form, lemma or form, tag.ljust(15, "-"), label)
    return _Phrase(word, [word])


def _listed(text: str, label: str) -> list[_Phrase]:
    return [_word(form, label, tag, lemma) for form, lemma, tag in map(str.split, text.split(";"))]


def _join(head: _Phrase, *in_order: _Phrase) -> _Phrase:
    """The phrases one after the other. Those that have no head yet depend on `head`."""
    for phrase in in_order:
        if phrase is not head and phrase.top.head is None:
            phrase.top.head = head.top
    return _Phrase(head.top, [word for phrase in in_order for word in phrase.words])


class _Grammar(Random):
    def chance(self, share: float) -> bool:
        return self.random() < share

    def noun(
        self, label: str, case: str, kind: str = "", stems: dict[str, str] = _THINGS
    ) -> _Phrase:
        kind = kind or self.choice(("IS", "IS", "FS", "FS", "IP", "FP"))
        stem, place = self.choice(stems[kind[0]].split()), CASES.index(case)
        lemma = stem + "a" * (kind[0] == "F")
        noun = _word(stem + _NOUN_ENDINGS[kind].split(",")[place], label, f"NN{kind}{case}", lemma)
        if self.chance(0.35):
            stem = self.choice(_ADJECTIVES.split())
            form = stem + _ADJECTIVE_ENDINGS[kind].split(",")[place]
            noun = _join(noun, _word(form, "Atr", f"AA{kind}{case}", stem + "ý"), noun)
        if self.chance(0.1):
            *others, last = _listed(self.choice(_FOREIGN_PHRASES), "Atr")
            return _join(noun, noun, _join(last, *others, last))
        if self.chance(0.15):
            return _join(noun, noun, self.noun("Atr", GENITIVE))
        return _join(noun, noun, self.prepositional("Atr")) if self.chance(0.12) else noun

    def counted(self, label: str, case: str) -> _Phrase:
        """From five up, a numeral in the nominative or accusative heads a noun in the genitive."""
        kind, direct = self.choice(("IP", "FP")), case in (NOMINATIVE, ACCUSATIVE)
        form = self.choice(("3", "4", "5", "12", "40", "pět", "šest"))
        governs = direct and form not in ("3", "4")
        role = label if governs else "Atr"
        if form.isdigit():
            numeral = _word(form, role, "C=")
        else:
            numeral = _word(form + "i" * (not direct), role, f"Cn-P{case}", form)
        noun = self.noun("Atr", GENITIVE, kind) if governs else self.noun(label, case, kind)
        return _join(numeral if governs else noun, numeral, noun)

    def coordinated(self, label: str, case: str) -> _Phrase:
        first, second = self.noun(f"{label}_Co", case), self.noun(f"{label}_Co", case)
        if self.chance(0.7):
            conjunction = _word("a", "Coord", "J^")
            return _join(conjunction, first, conjunction, second)
        # "atd." heads its coordination in some trees, and is a member of it in others.
        heads = self.chance(0.6)
        comma = _word(",", "AuxX" if heads else "Coord", "Z:")
        etc = _word("atd", "Coord" if heads else f"{label}_Co", "Db")
        etc = _join(etc, etc, _word(".", "AuxG", "Z:"))
        return _join(etc if heads else comma, first, comma, second, etc)

    def nominal(self, label: str, case: str) -> _Phrase:
        build = self.choices((self.noun, self.counted, self.coordinated), (6, 2, 1.5))[0]
        return build(label, case)

    def prepositional(self, label: str) -> _Phrase:
        if self.chance(0.7):
            form, case = self.choice(list(_PREPOSITIONS.items()))
            preposition = _word(form, "AuxP", f"RR--{case}")
            return _join(preposition, preposition, self.nominal(label, case))
        text, case = self.choice(_COMPOUND_PREPOSITIONS)
        parts = _listed(text, "AuxP")
        if len(parts) == 2 and self.chance(0.2):  # The same words in their literal sense.
            parts[1].top.label = label
            return _join(parts[0], parts[0], _join(parts[1], parts[1], self.noun("Atr", case)))
        return _join(parts[-1], *parts, self.nominal(label, case))

    def clause(self, label: str) -> _Phrase:
        gender, stem = self.choice("IF"), self.choice(list(_VERBS))
        ending, agreeing = "a" * (gender == "F"), f"{gender}S"
        adverbials = [self.prepositional("Adv") for _ in range(self.choice((0, 0, 1, 1, 2)))]
        if self.chance(0.2):
            # As a passive the participle is the head; as a state, the same words hang on "být".
            is_state = self.chance(0.35)
            be = _word("byl" + ending, label if is_state else "AuxV", f"Vp{agreeing}", "být")
            function = "Pnom" if is_state else label
            participle = _word(_VERBS[stem] + ending, function, f"Vs{agreeing}", stem + "t")
            subject = self.noun("Sb", NOMINATIVE, agreeing)
            return _join(be if is_state else participle, subject, be, participle, *adverbials)
        subject = self.noun("Sb", NOMINATIVE, agreeing, _AGENTS)
        object_ = self.nominal("Obj", ACCUSATIVE)
        if self.chance(0.1):  # A fronted object of an infinitive is non-projective.
            infinitive = _word(stem + "t", "Obj", "Vf")
            verb = _word("chtěl" + ending, label, f"Vp{agreeing}", "chtít")
            object_.top.head = infinitive.top
            return _join(verb, object_, verb, subject, infinitive)
        verb = _word(f"{stem}l{ending}", label, f"Vp{agreeing}", stem + "t")
        first, second = (object_, subject) if self.chance(0.2) else (subject, object_)
        return _join(verb, first, verb, second, *adverbials)

    def sentence(self) -> list[_Word]:
        if self.chance(0.12):
            but, comma = _word("ale", "Coord", "J^"), _word(",", "AuxX", "Z:")
            body = _join(but, self.clause("Pred_Co"), comma, but, self.clause("Pred_Co"))
        else:
            body = self.clause("Pred")
            if self.chance(0.15):
                because = _word("protože", "AuxC", "J,")
                reason = _join(because, _word(",", "AuxX", "Z:"), because, self.clause("Adv"))
                body = _join(body, body, reason)
        return body.words + _word(".", "AuxK", "Z:").words


def sample(sentences: int = 400, seed: int = 1) -> Treebank:
    """A synthetic Czech treebank in Prague style. Its scores are no evidence."""
    grammar, made = _Grammar(seed), []
    for number in range(1, sentences + 1):
        words = grammar.sentence()
        forms = [words[0].form.capitalize(), *(word.form for word in words[1:])]
        made.append(
            Sentence.of(
                forms,
                lemmas=(word.lemma for word in words),
                xpos=(word.tag for word in words),
                heads=(words.index(word.head) + 1 if word.head else ROOT for word in words),
                labels=(word.label for word in words),
                comments=[f"# sent_id = synthetic-{number}", f"# text = {' '.join(forms)}"],
            )
        )
    return Treebank(tuple(made), load_scheme("prague"), "synthetic sample")
