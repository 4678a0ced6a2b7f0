"""Which files of a folder are the treebank, and which part each belongs to."""

import re
from pathlib import Path

from rehang.treebank.detection import FORMAT_OF_SUFFIX
from rehang.treebank.errors import RehangError
from rehang.treebank.files import content_suffix

PARTS = ("train", "dev", "test")
# "training", "devel", and PDT's "dtest" and "etest" count; "latest" and "device" do not.
_PART_NAMES = {
    "train": re.compile(r"(?<![a-z])train(ing)?(set|data)?(?![a-z])"),
    "dev": re.compile(r"(?<![a-z])(dev(el|elopment)?|dtest|valid(ation)?)(set|data)?(?![a-z])"),
    "test": re.compile(r"(?<![a-z])e?test(ing)?(set|data)?(?![a-z])"),
}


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
