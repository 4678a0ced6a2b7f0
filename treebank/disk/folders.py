"""Which files of a folder are the treebank, and which part each belongs to."""

import re
from collections.abc import Iterator
from pathlib import Path

from rehang.treebank.disk.files import content_suffix
from rehang.treebank.errors import RehangError
from rehang.treebank.formats.detection import FORMAT_OF_SUFFIX, is_treebank_file

PARTS = ("train", "dev", "test")
RUN_MANIFEST = "run.json"
"""Marks a folder of results, whose gold and parses are nobody's data."""

# "training", "devel", and PDT's "dtest" and "etest" count; "latest" and "device" do not.
_PART_NAMES = {
    "train": re.compile(r"(?<![a-z])train(ing)?(set|data)?(?![a-z])"),
    "dev": re.compile(r"(?<![a-z])(dev(el|elopment)?|dtest|valid(ation)?)(set|data)?(?![a-z])"),
    "test": re.compile(r"(?<![a-z])e?test(ing)?(set|data)?(?![a-z])"),
}


def treebank_files(path: Path) -> list[Path]:
    """The file itself, or those in a folder and below its train, dev and test folders, by part."""
    if not path.is_dir():
        return [path]
    files: list[Path] = []
    for entry in _entries(path):
        if entry.is_file() or _part(entry.name) or _is_one_part(path):
            files += files_below(entry)
    found = list(filter(is_treebank_file, files)) or [f for f in files if part_of(f, path)]
    if not found:
        raise RehangError(
            f"{path} holds no treebank files ({', '.join(FORMAT_OF_SUFFIX)}). Name a file instead."
        )
    _refuse_namesakes(found)
    return sorted(found, key=lambda file: ((*PARTS, None).index(part_of(file, path)), file))


def files_below(path: Path) -> Iterator[Path]:
    """The file itself, or those at any depth of a folder, less hidden ones and results."""
    folders = [path]
    seen = set()  # Links may lead in a circle.
    while folders:
        entry = folders.pop()
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.resolve() not in seen and not _holds_results(entry):
            seen.add(entry.resolve())
            folders += reversed(_entries(entry))


def unread_folders(path: Path) -> list[Path]:
    """The subfolders that hold treebank files, and are not read because they name no part."""
    if not path.is_dir() or _is_one_part(path):
        return []
    others = (entry for entry in _entries(path) if entry.is_dir() and not _part(entry.name))
    return [f for f in others if not _holds_results(f) and any(map(is_treebank_file, _entries(f)))]


def treebanks_in(path: Path) -> list[Path]:
    """The subfolders of a folder of treebanks, such as a release of UD; none for one treebank."""
    if not path.is_dir() or _is_one_part(path):
        return []
    folders = [entry for entry in _entries(path) if entry.is_dir() and not _holds_results(entry)]
    files = filter(Path.is_file, _entries(path))
    if any(is_treebank_file(file) or _part(file.name) == "train" for file in files):
        return []
    holding = [folder for folder in folders if any(map(is_treebank_file, files_below(folder)))]
    # A release may hold a "UD_Xyz-Test", but a split is made of nothing else than its parts.
    if any(_part(f.name) == "train" for f in holding) or all(_part(f.name) for f in holding):
        return []
    return [found for folder in holding for found in treebanks_in(folder) or [folder]]


def _holds_results(folder: Path) -> bool:
    return (folder / RUN_MANIFEST).exists()


def _entries(folder: Path) -> list[Path]:
    # Editors and archivers leave `.x.swp`, `~$x`, `__MACOSX` and the like.
    return sorted(e for e in folder.iterdir() if not e.name.startswith((".", "~$", "__")))


def _refuse_namesakes(files: list[Path]) -> None:
    seen: dict[Path, Path] = {}
    for file in files:
        plain = file if file.suffix.lower() == content_suffix(file) else file.with_suffix("")
        name = plain.with_suffix("") if content_suffix(file) in FORMAT_OF_SUFFIX else plain
        if seen.setdefault(name, file) != file:
            raise RehangError(
                f"{seen[name]} and {file.name} would both be read, so each sentence would count "
                "twice. Move one of them away."
            )


def part_of(file: Path, folder: Path) -> str | None:
    """`train`, `dev` or `test`, if the path says so. A folder's name beats all that lies in it."""
    if _is_one_part(folder):
        return _part(folder.absolute().name)
    return next(filter(None, map(_part, file.relative_to(folder).parts)), None)


def _is_one_part(folder: Path) -> bool:
    """Whether the folder is named just `train`, or is a `test` or `dev` beside such a one."""

    def is_named(part: str, path: Path) -> bool:
        return bool(_PART_NAMES[part].fullmatch(path.name.lower().rstrip("-_0123456789")))

    folder = folder.absolute()
    if is_named("dev", folder) or is_named("test", folder):
        # Alone, `test` may as well be where someone tries out a whole treebank.
        return any(is_named("train", entry) for entry in folder.parent.iterdir())
    return is_named("train", folder)


def _part(name: str) -> str | None:
    """The last of the part names that stands in `name`."""
    places = {m.start(): part for part, p in _PART_NAMES.items() for m in p.finditer(name.lower())}
    return places[max(places)] if places else None
