"""Reading a treebank from a file or a folder, in whichever format it has."""

import gc
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from pathlib import Path

from rehang.treebank.conll_reader import read_conll
from rehang.treebank.conll_writer import FORMAT_OF_SUFFIX
from rehang.treebank.errors import Problem, RehangError
from rehang.treebank.files import STANDARD_STREAM, content_suffix, read_chunks, readable
from rehang.treebank.layouts import with_plain_lines
from rehang.treebank.scheme import Scheme, detect_scheme, load_scheme, warn_if_foreign
from rehang.treebank.sentence import CONLLU_COLUMNS, Sentence
from rehang.treebank.treebank import Format, Treebank
from rehang.treebank.validity import Trees

log = logging.getLogger("rehang")

PARTS = ("train", "dev", "test")
# "training", "devel", and PDT's "dtest" and "etest" count; "latest" and "device" do not.
_PART_NAMES = {
    "train": re.compile(r"(?<![a-z])train(ing)?(set|data)?(?![a-z])"),
    "dev": re.compile(r"(?<![a-z])(dev(el|elopment)?|dtest|valid(ation)?)(set|data)?(?![a-z])"),
    "test": re.compile(r"(?<![a-z])e?test(ing)?(set|data)?(?![a-z])"),
}
_SCHEME_SAMPLE = 2_000


@dataclass(frozen=True)
class ReadOptions:
    """How to read: the options that every command shares."""

    scheme: str | Path | Scheme | None = None
    encoding: str | None = None
    skip_invalid: bool = False


def read(
    path: str | Path,
    *,
    scheme: str | Path | Scheme | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
    trees: Trees = "required",
) -> Treebank:
    """`rehang.read` for paths. Unless `trees` says otherwise, every sentence must be parsed."""
    options = ReadOptions(scheme, encoding, skip_invalid)
    return read_files(treebank_files(Path(path)), name_of(Path(path)), options, trees)


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_STREAM else readable(path.absolute().name)


def treebank_files(path: Path) -> list[Path]:
    """The file itself, or those in a folder and its train, dev and test folders, in that order."""
    if not path.is_dir():
        return [path]
    folders = [path, *(entry for entry in path.iterdir() if entry.is_dir() and _part(entry.name))]
    files = [
        file
        for folder in folders
        for file in sorted(folder.iterdir())
        if file.is_file() and not file.name.startswith(".")
    ]
    found = [file for file in files if content_suffix(file) in FORMAT_OF_SUFFIX] or [
        file for file in files if _part(file.name)
    ]
    if not found:
        raise RehangError(
            f"{path} holds no treebank files ({', '.join(FORMAT_OF_SUFFIX)}). Name a file instead."
        )
    seen: dict[Path, Path] = {}
    for file in found:
        plain = file if file.suffix.lower() == content_suffix(file) else file.with_suffix("")
        name = plain.with_suffix("") if content_suffix(file) in FORMAT_OF_SUFFIX else plain
        if seen.setdefault(name, file) != file:
            raise RehangError(
                f"{seen[name]} and {file.name} would both be read, so each sentence would count "
                "twice. Move one of them away."
            )
    return sorted(found, key=lambda file: ((*PARTS, None).index(part_of(file, path)), file))


def refuse_to_overwrite(out: str | Path | None, source: object, loss: str) -> None:
    """`source` is an input: a file, a folder, or no path at all."""
    if out is not None and Path(out).is_file() and isinstance(source, str | Path):
        files = treebank_files(Path(source))
        if any(file.is_file() and file.samefile(out) for file in files):
            raise RehangError(
                f"{out} is also an input, and would lose {loss}. Give -o another name."
            )


def part_of(file: Path, folder: Path) -> str | None:
    """`train`, `dev` or `test`, if the path of a file below its folder says so."""
    return _part(str(file.relative_to(folder)))


def _part(name: str) -> str | None:
    """The last of the part names that stands in `name`."""
    places = {m.start(): part for part, p in _PART_NAMES.items() for m in p.finditer(name.lower())}
    return places[max(places)] if places else None


def read_files(
    files: list[Path], name: str, options: ReadOptions, trees: Trees = "required"
) -> Treebank:
    treebank = read_parts(files, name, options, trees)
    if not treebank:
        raise RehangError(f"No sentence of {name} is valid. The first fault: {treebank.skipped[0]}")
    if count := len(treebank.skipped):
        log.warning(
            "Invalid sentences left out of %s: %d. `rehang inspect` lists them.", name, count
        )
    return treebank


def read_parts(files: list[Path], name: str, options: ReadOptions, trees: Trees) -> Treebank:
    """The files as one treebank, which is empty if all of their sentences were skipped."""
    scheme = None if options.scheme is None else load_scheme(options.scheme)
    parts = [read_file(file, options, trees) for file in files]
    sentences = tuple(chain.from_iterable(parts))
    skipped = tuple(chain.from_iterable(part.skipped for part in parts))
    starts = accumulate((len(part) + len(part.skipped) for part in parts), initial=0)
    places = tuple(
        s + n for s, part in zip(starts, parts, strict=False) for n in part.skipped_places
    )
    if len(parts) > 1:
        sentences = tuple(map(with_plain_lines, sentences))
    some = sentences[:: len(sentences) // _SCHEME_SAMPLE + 1]
    if scheme and trees == "required":
        warn_if_foreign(scheme, some, name)
    scheme = scheme or detect_scheme(some, name)
    return replace(
        parts[0],
        sentences=sentences,
        scheme=scheme,
        name=name,
        skipped=skipped,
        skipped_places=places,
    )


def read_file(path: Path, options: ReadOptions, trees: Trees = "required") -> Treebank:
    """One file as it is, with no scheme yet."""
    format_, items = _open(path, options.encoding, trees)
    sentences: list[Sentence] = []
    problems: dict[int, Problem] = {}
    with garbage_collection_paused():
        for item in items:
            if isinstance(item, Sentence):
                sentences.append(item)
            elif options.skip_invalid:
                problems[len(sentences) + len(problems)] = item
            else:
                raise RehangError(str(item))
    if not sentences and not problems:
        raise RehangError(f"{path} is empty: it holds no sentences. Check how it was made.")
    if sentences and content_suffix(path) not in FORMAT_OF_SUFFIX and _is_conllx(sentences[0]):
        format_ = "conllx"
    encoding = (format_.startswith("conll") and options.encoding) or "utf-8"
    return Treebank(
        tuple(sentences),
        name=name_of(path),
        format=format_,
        encoding=encoding,
        skipped=tuple(problems.values()),
        skipped_places=tuple(problems),
    )


def _is_conllx(sentence: Sentence) -> bool:
    is_short = sentence.layout.columns in (CONLLU_COLUMNS[:6], CONLLU_COLUMNS[:8])
    return (is_short and not sentence.comments) or sentence.has_projective_columns


def _open(
    path: Path, encoding: str | None, trees: Trees
) -> tuple[Format, Iterable[Sentence | Problem]]:
    format_ = FORMAT_OF_SUFFIX.get(content_suffix(path))
    if format_ is None and path.is_file():
        start = next(read_chunks(path, "latin-1")).lstrip("\xef\xbb\xbf \t\r\n")
        if start.startswith("<"):
            format_ = "csts" if "<csts" in start[:1000] else "pml"
    if format_ == "pml":
        from rehang.treebank.pml import read_pml

        return format_, read_pml(path)
    if format_ == "csts":
        from rehang.treebank.csts import ENCODING, read_csts

        return format_, read_csts(read_chunks(path, encoding or ENCODING), str(path), trees)
    called = name_of(path) if path == STANDARD_STREAM else str(path)
    return format_ or "conllu", read_conll(read_chunks(path, encoding or "utf-8"), called, trees)


@contextmanager
def garbage_collection_paused() -> Iterator[None]:
    """Building millions of tuples sets off collections that find nothing and double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
