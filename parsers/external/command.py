"""Any program that trains and parses CoNLL files, as a parser: `[commands.NAME]` of a study."""

from __future__ import annotations

import math
import re
import shutil
import weakref
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Literal
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np

from rehang.parsers.check import verify_output
from rehang.parsers.external.exchange import LabelCode, plain_words
from rehang.parsers.external.workspace import Workspace, workspace
from rehang.parsers.storage import ModelFormat, loading_arrays, save_arrays
from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.formats.conll_writer import write
from rehang.treebank.reading import ReadOptions, read_file
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

FORMAT = ModelFormat()
SUFFIXES = {"conllu": ".conllu", "conllx": ".conll"}
PLACEHOLDERS = {
    "train": ("train", "model", "seed", "study"),
    "parse": ("input", "output", "model", "seed", "study"),
}
# Other braces, as in JSON, are plain text, and {{name}} stands for {name} itself.
_PLACEHOLDER = re.compile(r"\{(\{\w+\})\}|\{(\w+)\}")


# Not a generated constructor: the setting `train` and the method `train` share their name.
@dataclass(frozen=True, init=False)
class CommandParser:
    """Two lists of arguments, run without a shell, each time in a new working folder.

    What training leaves in that folder is the model. `folder` is what `{study}` stands for,
    and `timeout` is the limit for each command in seconds. Set `single_root` for a program that
    cannot hang several words on the root: see `exchange`.
    """

    name: str
    train_command: tuple[str, ...]
    parse_command: tuple[str, ...]
    format: Literal["conllu", "conllx"]
    timeout: float | None
    folder: Path
    single_root: bool

    takes_weighted_tags = False

    def __init__(
        self,
        name: str,
        train: Sequence[str],
        parse: Sequence[str],
        format: Literal["conllu", "conllx"] = "conllu",
        timeout: float | None = None,
        folder: Path = Path(),
        single_root: bool = False,
    ) -> None:
        if isinstance(train, str) or isinstance(parse, str) or not train or not parse:
            raise RehangError(
                f"[commands.{name}]: give train and parse as lists of arguments, "
                'such as ["my-parser", "train", "{train}", "{model}"].'
            )
        vars(self).update(
            name=name,
            train_command=tuple(train),
            parse_command=tuple(parse),
            format=format,
            timeout=timeout,
            folder=Path(folder).absolute(),
            single_root=single_root,
        )

    @property
    def ignores_seed(self) -> bool:
        """Whether no argument holds `{seed}`."""
        arguments = self.train_command + self.parse_command
        return all(name != "seed" for text in arguments for _, name in _PLACEHOLDER.findall(text))

    def verify(self) -> None:
        """Refuse what could only fail later, perhaps after hours of training."""
        try:
            if self.format not in SUFFIXES:
                raise unknown_name("format", self.format, SUFFIXES)
            if self.timeout is not None and not 0 < self.timeout < math.inf:
                raise RehangError("timeout must be a number of seconds above 0, or be left out.")
            for step, names in PLACEHOLDERS.items():
                self._arguments(step, dict.fromkeys(names, "") | {"study": str(self.folder)})
        except RehangError as error:
            raise RehangError(f"[commands.{self.name}]: {error}") from None

    def train(self, treebank: Treebank, seed: int) -> CommandModel:
        self.verify()
        code, sentences = LabelCode.encode(treebank, self.single_root)
        with workspace(f"Training {self.name}") as space:
            self.run("train", space, seed, train=self.send(sentences, space, "train"))
            model = CommandModel(self, code, seed)
            _pack(space.working_folder, model.archive)
        return model

    def load(self, folder: Path) -> CommandModel:
        """The stored files, to be used by this parser's command: a model names no program."""
        with loading_arrays(folder, "command", FORMAT) as stored:
            code = LabelCode.from_json(stored.settings["labels"])
            model = CommandModel(self, code, int(stored.settings["seed"]))
            files = stored.array("files", np.uint8, None)
        model.archive.write(files.data)
        return model

    def send(self, sentences: Iterable[Sentence], space: Workspace, stem: str) -> Path:
        file = space.root / (stem + SUFFIXES[self.format])
        write(Treebank(tuple(sentences), format=self.format), file)
        return file

    def run(self, step: str, space: Workspace, seed: int, **files: Path) -> None:
        places = {"model": space.working_folder / "model", "study": self.folder, **files}
        values = {name: str(path) for name, path in places.items()} | {"seed": str(seed)}
        arguments = self._arguments(step, values)
        try:
            space.run(arguments, self.timeout)
        except RehangError as error:
            raise RehangError(f"{error}{self._hint(arguments[1:])}") from None

    def _arguments(self, step: str, values: dict[str, str]) -> list[str]:
        def fill(match: re.Match[str]) -> str:
            literal, name = match.groups()
            if name and name not in values:
                error = unknown_name(f"{step} placeholder", name, PLACEHOLDERS[step])
                raise RehangError(f"{error} For the text {match[0]} itself, write {{{match[0]}}}.")
            return literal or values[name]

        command = self.train_command if step == "train" else self.parse_command
        if "\0" in "".join(command):
            raise RehangError(f"An argument of {step} holds a null character. Remove it.")
        if any(match[2] not in (None, "study") for match in _PLACEHOLDER.finditer(command[0])):
            raise RehangError(f"{step} must start with a program; only {{study}} may stand in it.")
        program, *rest = (_PLACEHOLDER.sub(fill, argument) for argument in command)
        return [self._find(program), *rest]

    def _find(self, program: str) -> str:
        is_path = Path(program).name != program
        found = shutil.which(self.folder / Path(program).expanduser() if is_path else program)
        if found is not None:
            return str(Path(found).absolute())
        if (self.folder / program).is_file():
            cure = f"Make it executable and write ./{program}, or put its interpreter before it."
            if is_path:
                cure = "Make it executable, or put its interpreter before it."
        elif " " in program:
            cure = "Each argument is an item of its own in the list."
        else:
            cure = "Install it, or give its path (relative to the study file)."
        raise RehangError(f"The program '{program}' was not found, or cannot be run. {cure}")

    def _hint(self, arguments: list[str]) -> str:
        """The commonest slip: a script named as if the command ran in the study's folder."""
        for argument in arguments:
            # Suppressed because an inline script is too long to be asked about as a name.
            with suppress(OSError):
                if not Path(argument).is_absolute() and (self.folder / argument).is_file():
                    return f" It runs in a folder of its own, so write {{study}}/{argument}."
        return ""


class CommandModel:
    """The working folder after training, packed into a nameless file that cannot be left behind."""

    def __init__(self, parser: CommandParser, code: LabelCode, seed: int) -> None:
        self.parser = parser
        self.code = code
        self.seed = seed
        self.archive = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.archive.close)

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        if not sentences:
            return []
        sent = [plain_words(sentence.blind()) for sentence in sentences]
        with workspace(f"Parsing with {self.parser.name}") as space:
            _unpack(self.archive, space.working_folder)
            source = self.parser.send(sent, space, "input")
            output = source.with_stem("output")
            self.parser.run("parse", space, self.seed, input=source, output=output)
            if not output.is_file() or not output.stat().st_size:
                raise RehangError("It wrote nothing to {output}, which must become a file.")
            parsed = read_file(output, ReadOptions(), trees="unchecked")
            verify_output(sent, parsed)
        return [
            self.code.decode(sentence, tree.heads, tree.labels)
            for sentence, tree in zip(sentences, parsed, strict=True)
        ]

    def save(self, folder: Path) -> None:
        self.archive.seek(0)
        files = np.frombuffer(self.archive.read(), np.uint8)
        settings = {"labels": asdict(self.code), "seed": self.seed}
        save_arrays(folder, "command", FORMAT, settings, {"files": files})


def _pack(folder: Path, archive: IO[bytes]) -> None:
    """With no dates or permissions: equal files give equal bytes, and none comes back runnable."""
    with ZipFile(archive, "w") as packed:
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder).as_posix()
            if path.is_dir():
                packed.mkdir(name)
            elif path.is_file():
                with (
                    path.open("rb") as source,
                    packed.open(ZipInfo(name), "w", force_zip64=True) as target,
                ):
                    shutil.copyfileobj(source, target)


def _unpack(archive: IO[bytes], folder: Path) -> None:
    try:
        with ZipFile(archive) as packed:
            packed.extractall(folder)
    except BadZipFile:
        raise RehangError("The model is damaged. Train it again.") from None
