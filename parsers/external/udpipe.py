"""UDPipe 1, a transition-based neural parser, through `ufal.udpipe`."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Literal

import numpy as np

from rehang.parsers.external.exchange import LabelCode, plain_words
from rehang.parsers.external.workspace import script_command, workspace
from rehang.parsers.storage import ModelFormat, loading_arrays, save_arrays
from rehang.parsers.tagset import reduced_long_tag
from rehang.treebank.errors import RehangError
from rehang.treebank.formats.conll_writer import format_sentence, write
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Reading, Sentence
from rehang.treebank.treebank import Treebank

FORMAT = ModelFormat()
_AT_LEAST_ONE = ("iterations", "hidden_layer", "batch_size")


def _library() -> ModuleType:
    try:
        return import_module("ufal.udpipe")
    except ImportError:
        raise RehangError(
            "The parser udpipe needs Rehang's udpipe extra. Run: pip install ufal.udpipe"
        ) from None


@dataclass(frozen=True)
class UDPipeParser:
    """UDPipe's own options, by their own names. `None` leaves its default.

    UDPipe takes no seed, so the seed decides the order in which it gets the training sentences.
    """

    iterations: int | None = None
    transition_system: Literal["projective", "swap", "link2"] | None = None
    transition_oracle: Literal["static", "dynamic", "static_eager", "static_lazy"] | None = None
    structured_interval: int | None = None
    hidden_layer: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    learning_rate_final: float | None = None
    l2: float | None = None
    embedding_form: int | None = None
    embedding_form_mincount: int | None = None
    embedding_lemma: int | None = None
    embedding_lemma_mincount: int | None = None
    embedding_upostag: int | None = None
    embedding_xpostag: int | None = None
    embedding_feats: int | None = None
    embedding_deprel: int | None = None
    beam_search: int | None = None
    """The width of the beam in parsing."""
    version: str = field(init=False, default_factory=lambda: _library().__version__)

    name = "udpipe"
    takes_weighted_tags = False

    def __post_init__(self) -> None:
        for key, value in asdict(self).items():
            least = 1 if key in _AT_LEAST_ONE else 0
            if isinstance(value, int | float) and not value >= least:
                raise RehangError(f"The udpipe option '{key}' must be {least} or more.")

    def train(self, treebank: Treebank, seed: int) -> UDPipeModel:
        has_feats = any(cell != "_" for sentence in treebank for cell in sentence.feats)
        tags = TagColumns(treebank.scheme, has_feats)
        code, sentences = LabelCode.encode(treebank)
        random.Random(seed).shuffle(sentences)
        given = asdict(replace(self, beam_search=None)) | {"version": None}
        options = [f"{key}={value}" for key, value in given.items() if value is not None]
        options.append(f"single_root={code.single_root:d}")
        with workspace("Training udpipe") as space:
            source, target = space.root / "train.conllu", space.root / "model"
            write(Treebank(tuple(map(tags.arrange, sentences))), source)
            arguments = [str(source), str(target), ";".join(options)]
            space.run([*script_command("udpipe_trainer.py"), *arguments])
            content = target.read_bytes()
        return UDPipeModel(content, code, tags, self.beam_search)

    def load(self, folder: Path) -> UDPipeModel:
        with loading_arrays(folder, "udpipe", FORMAT) as stored:
            settings = stored.settings
            return UDPipeModel(
                stored.array("model", np.uint8, None).tobytes(),
                LabelCode.from_json(settings["labels"]),
                TagColumns(Scheme(settings["scheme"]), settings["has_feats"]),
                settings["beam_search"],
            )


class TagColumns:
    """Puts tags where UDPipe looks. It reads UPOS and FEATS, each as one symbol, and not XPOS."""

    def __init__(self, scheme: Scheme, has_feats: bool) -> None:
        self.scheme = scheme
        self.has_feats = has_feats
        self._columns = cache(self._upos_and_feats)

    def arrange(self, sentence: Sentence) -> Sentence:
        if self.has_feats and not self.scheme.positional_tags:
            return sentence
        columns = map(self._columns, sentence.upos, sentence.xpos, sentence.feats)
        upos, feats = zip(*columns, strict=True)
        return replace(sentence, upos=upos, feats=feats)

    def _upos_and_feats(self, upos: str, xpos: str, feats: str) -> tuple[str, str]:
        if self.scheme.positional_tags:
            upos = reduced_long_tag(Reading("_", upos, xpos, feats), self.scheme)
        return upos, xpos if feats == "_" else f"{xpos}|{feats}"


class UDPipeModel:
    def __init__(
        self, content: bytes, code: LabelCode, tags: TagColumns, beam_search: int | None
    ) -> None:
        self.content = content
        self.code = code
        self.tags = tags
        self.beam_search = beam_search
        with TemporaryDirectory(prefix="rehang-") as folder:
            file = Path(folder, "model")
            file.write_bytes(content)
            self._model = _library().Model.load(str(file))
        if self._model is None:
            raise RehangError("UDPipe cannot read the model. Train it again.")

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        udpipe = _library()
        reader, error = udpipe.InputFormat.newConlluInputFormat(), udpipe.ProcessingError()
        options = "" if self.beam_search is None else f"beam_search={self.beam_search}"
        parsed: list[Sentence] = []
        for sentence in sentences:
            reader.setText(format_sentence(self.tags.arrange(plain_words(sentence.blind()))))
            tree = udpipe.Sentence()
            if not (reader.nextSentence(tree, error) and self._model.parse(tree, options, error)):
                raise RehangError(f"UDPipe failed on sentence {len(parsed) + 1}: {error.message}")
            words = list(tree.words)[1:]
            heads, labels = [word.head for word in words], [word.deprel or "_" for word in words]
            parsed.append(self.code.decode(sentence, heads, labels))
        return parsed

    def save(self, folder: Path) -> None:
        settings = {
            "labels": asdict(self.code),
            "scheme": self.tags.scheme.source,
            "has_feats": self.tags.has_feats,
            "beam_search": self.beam_search,
        }
        arrays = {"model": np.frombuffer(self.content, np.uint8)}
        save_arrays(folder, "udpipe", FORMAT, settings, arrays)
