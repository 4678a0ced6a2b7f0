"""The output folder: locked, versioned, and careful of files that Rehang did not write."""

from __future__ import annotations

import json
import logging
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from rehang.harness.store.fingerprint import file_digest
from rehang.harness.store.migrations import RUN_FORMAT
from rehang.treebank.disk.files import replacing, write_text
from rehang.treebank.disk.folders import RUN_MANIFEST
from rehang.treebank.errors import RehangError

log = logging.getLogger("rehang")

MANIFEST = RUN_MANIFEST
CELLS = "cells"
REPORT = "report.html"
_MANIFEST_KEYS = ("format", "kind", "signature", "about", "files")

Arrays = Mapping[str, NDArray[Any]]


def read_manifest(path: Path, *, finished: bool = True) -> dict[str, Any]:
    """`kind`, `signature`, `about`, and `files`: the digest of each file that Rehang wrote."""
    file = path / MANIFEST
    if not file.is_file():
        raise RehangError(
            f"{path} is not a run folder: it has no {MANIFEST}. Name one made with -o."
        )
    try:
        manifest: dict[str, Any] = json.loads(file.read_bytes())
        RUN_FORMAT.check(manifest["format"], path)
        names = [Path(name) for name in manifest["files"].keys()]  # noqa: SIM118 (must be a table)
        if any(name.is_absolute() or ".." in name.parts for name in names):
            raise ValueError("it lists a file outside the folder")
        is_finished = manifest["kind"] and manifest["signature"] and manifest["about"].keys()
    except (ValueError, KeyError, TypeError, AttributeError):
        raise RehangError(
            f"{file} is damaged, or is not Rehang's. Run the study again with another -o."
        ) from None
    if finished and not is_finished:
        raise RehangError(f"The run in {path} did not finish. Repeat its command to go on.")
    return manifest


class RunFolder:
    """Use as `with RunFolder(path, kind) as folder`. A second run on the folder waits its turn.

    `outputs` are the files that the run will write, and `inputs` those that it reads. An output
    that is not Rehang's, or an input that is, stops the run at once. Without a `kind`, the folder
    must hold a finished run.
    """

    def __init__(
        self,
        path: Path,
        kind: str | None = None,
        outputs: Iterable[str] = (),
        inputs: Iterable[Path] = (),
    ) -> None:
        self.path = Path(path)
        self._kind = kind
        self._outputs = tuple(outputs)
        self._inputs = [path.resolve() for path in inputs]
        self._lock = FileLock(self.path / ".rehang-lock")
        self._fresh: set[str] = set()

    def __enter__(self) -> RunFolder:
        self._load()
        if self.path.exists() and not self.path.is_dir():
            raise RehangError(f"{self.path} is a file. Give the name of a folder to -o.")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            log.warning("Another run is using %s; waiting for it to finish.", self.path)
            self._lock.acquire()
        try:
            self._load()
            self._save()
            for folder in {
                self.path / CELLS,
                *((self.path / n).parent for n in self.files),
                self.path,
            }:
                for draft in folder.glob(".rehang-draft-*"):
                    draft.unlink()
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def _load(self) -> None:
        if self._kind and not (self.path / MANIFEST).exists():
            manifest: dict[str, Any] = {
                "format": RUN_FORMAT.version,
                "kind": self._kind,
                "signature": "",
                "about": {},
                "files": {},
            }
        else:
            manifest = read_manifest(self.path, finished=not self._kind)
        self.format: int = manifest["format"]
        """That of the results which are there: a new report alone does not change it."""
        self.kind: str = manifest["kind"]
        self.signature: str = manifest["signature"]
        self.about: dict[str, Any] = manifest["about"]
        self.files: dict[str, str] = manifest["files"]
        if self._kind not in (None, self.kind):
            raise RehangError(f"{self.path} holds the results of `{self.kind}`. Choose another -o.")
        for name in self.files:
            if (self.path / name).resolve() in self._inputs:
                raise RehangError(
                    f"{self.path / name} is an input, and also an earlier result that this run "
                    "would replace. Choose another -o."
                )
        for name in self._outputs:
            self._refuse_if_foreign(name)

    def _save(self) -> None:
        manifest = {key: getattr(self, key) for key in _MANIFEST_KEYS}
        text = json.dumps(manifest, indent=1, sort_keys=True)
        write_text(self.path / MANIFEST, text + "\n")

    def _refuse_if_foreign(self, name: str) -> None:
        if name not in self.files and (self.path / name).exists():
            raise RehangError(
                f"{self.path / name} was not written by Rehang, and this run would overwrite it. "
                "Move it away, or choose another -o."
            )

    def is_intact(self, name: str) -> bool:
        """Whether the file is still as Rehang wrote it."""
        file = self.path / name
        return file.is_file() and self.files.get(name) == file_digest(file)

    def holds(self, signature: str) -> bool:
        """Whether the finished results of this very run are here."""
        return self.signature == signature and all(map(self.is_intact, self.files))

    def begin(self) -> None:
        """Start on new results. Until `finish`, the folder counts as unfinished."""
        self.signature, self.format = "", RUN_FORMAT.version
        self._fresh.clear()
        self._save()

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield a draft that becomes the file `name` if the block succeeds."""
        self._refuse_if_foreign(name)
        with replacing(self.path / name) as draft:
            yield draft
            self._make_way(name, draft)
            # Listed before it appears, so that a crash never leaves it looking like a user's file.
            self.files[name] = file_digest(draft)
            self._save()
        self._fresh.add(name)

    def _make_way(self, name: str, draft: Path) -> None:
        file = self.path / name
        if self.is_intact(name) or (file.is_file() and file_digest(file) == file_digest(draft)):
            file.unlink()
        elif file.exists():
            copies = (file.with_name(f"{file.name}.edited-{number}") for number in count(1))
            kept = file.rename(next(copy for copy in copies if not copy.exists()))
            log.warning("%s was edited, and is now %s.", file, kept.name)

    def write_text(self, name: str, text: str) -> None:
        with self.writing(name) as draft:
            draft.write_bytes(text.encode(errors="surrogateescape"))  # File names may be any bytes.

    def finish(self, signature: str, about: Mapping[str, Any]) -> None:
        """Seal the results. Files of earlier results go, unless someone has edited them."""
        for name in self.files.keys() - self._fresh:
            if self.is_intact(name):
                (self.path / name).unlink()
            if not (self.path / name).exists():
                del self.files[name]
        self.signature, self.about = signature, dict(about)
        self._save()

    def store_cell(self, key: str, arrays: Arrays) -> None:
        with replacing(self.path / CELLS / f"{key}.npz") as draft:
            np.savez_compressed(draft, allow_pickle=False, **arrays)

    def load_cell(self, key: str) -> Arrays | None:
        return load_cell(self.path, key)


def load_cell(folder: Path, key: str) -> Arrays | None:
    """A stored cell, or nothing if it is missing or damaged: then it is simply made again."""
    try:
        with (folder / CELLS / f"{key}.npz").open("rb") as stream:
            return dict(np.load(stream, allow_pickle=False))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        return None
