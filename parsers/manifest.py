"""The stored model of an outside parser: its own bytes, and a JSON file that vouches for them."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path
from typing import IO, Any

from rehang.treebank.errors import RehangError
from rehang.treebank.files import replacing, write_text

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


def save_model(file: Path, content: IO[bytes], facts: Mapping[str, object]) -> None:
    content.seek(0)
    with replacing(file) as draft, draft.open("wb") as stream:
        shutil.copyfileobj(content, stream)
    manifest = {"format": FORMAT_VERSION, "sha256": _digest(file), **facts}
    write_text(file.with_name(MANIFEST), json.dumps(manifest, indent=1, sort_keys=True))


@contextmanager
def stored_model(file: Path) -> Iterator[dict[str, Any]]:
    """The facts that were saved with `file`. A fact missing within counts as damage."""
    damaged = RehangError("The model is damaged, or belongs to another parser. Train it again.")
    try:
        manifest = json.loads(file.with_name(MANIFEST).read_bytes())
        if manifest["format"] > FORMAT_VERSION:
            raise RehangError("The model was saved by a newer Rehang. Upgrade, or train it again.")
        if manifest["sha256"] != _digest(file):
            raise damaged
        yield manifest
    except (FileNotFoundError, LookupError, TypeError, ValueError):
        raise damaged from None


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()
