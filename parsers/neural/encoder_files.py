"""Finding an encoder's files, by its name on the Hugging Face Hub or in a folder. No torch."""

import hashlib
import json
import logging
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from rehang.treebank.errors import RehangError

log = logging.getLogger("rehang")

_CONFIG = "config.json"
_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.codes"]
_VOCABULARIES = ["tokenizer.json", "vocab.*", "*.model"]
_WEIGHTS = {"model.safetensors": "model*.safetensors", "pytorch_model.bin": "pytorch_model*.bin"}
"""The name of the weights in one file, and of their shards. The first kind is preferred."""


class EncoderFiles(NamedTuple):
    name: str
    revision: str
    """The commit on the Hub, or a digest of a folder's files."""
    folder: Path

    @property
    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / _CONFIG).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise self.unusable(error) from None

    def unusable(self, cause: object) -> RehangError:
        return RehangError(
            f"The encoder in {self.folder} cannot be used: {str(cause).strip().splitlines()[0]} "
            "Get a fresh copy, or name an encoder like BERT or XLM-R under [options.neural]."
        )


def find_encoder(name: str, revision: str | None = None) -> EncoderFiles:
    """An encoder from the Hub is downloaded once, and later found without the network."""
    return find_on_disk(name, revision) or _download(name, revision)


def find_on_disk(name: str, revision: str | None = None) -> EncoderFiles | None:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    if Path(name).is_dir():
        return _in_folder(Path(name), revision)
    try:
        config = try_to_load_from_cache(name, _CONFIG, revision=revision)
    except HFValidationError:
        raise RehangError(
            f"The encoder '{name}' is neither a folder nor a name on the Hugging Face Hub. "
            "Set encoder under [options.neural] to one of those."
        ) from None
    if isinstance(config, str) and _is_complete(folder := Path(config).parent):
        return EncoderFiles(name, folder.name, folder)
    return None


def _in_folder(folder: Path, revision: str | None) -> EncoderFiles:
    _demand_complete(folder, folder)
    if folder.name == revision:  # A copy of a snapshot from the Hub, which bears its commit's name.
        return EncoderFiles(str(folder), folder.name, folder)
    files = {file for pattern in _SMALL_FILES for file in folder.glob(pattern)}
    digests = [_digest(f, f.stat().st_mtime_ns) for f in sorted({*files, *_weights(folder)})]
    found = hashlib.sha256(b"".join(digests)).hexdigest()[:40]
    if revision not in (None, found):
        raise RehangError(
            f"The encoder in {folder} has changed, or is another: its revision is {found}, and "
            f"{revision} is needed. Give the files that the model was trained with, or train again."
        )
    return EncoderFiles(str(folder), found, folder)


@cache
def _digest(file: Path, modified: int) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def _weights(folder: Path) -> list[Path]:
    for name in _WEIGHTS:
        if (folder / name).is_file():
            return [folder / name]
        if (index := folder / f"{name}.index.json").is_file():
            shards = set(json.loads(index.read_bytes())["weight_map"].values())
            return [folder / shard for shard in shards]
    return []


def _is_complete(folder: Path) -> bool:
    weights = _weights(folder)
    has_vocabulary = any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)
    return has_vocabulary and bool(weights) and all(map(Path.is_file, [folder / _CONFIG, *weights]))


def _demand_complete(folder: Path, name: object) -> None:
    if not _is_complete(folder):
        raise RehangError(
            f"{name} is no whole encoder. It needs {_CONFIG}, the weights and the tokenizer, "
            "as `save_pretrained` writes them."
        )


def _download(name: str, revision: str | None) -> EncoderFiles:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import RepositoryNotFoundError, RevisionNotFoundError

    def fetch(patterns: list[str]) -> Path:
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*"]
            )
        )

    log.info("Downloading the encoder %s. This happens once.", name)
    try:
        folder = fetch(_SMALL_FILES)
        for pattern in _WEIGHTS.values():
            if not _is_complete(folder):
                folder = fetch([pattern])
    except (RepositoryNotFoundError, RevisionNotFoundError):
        raise RehangError(
            f"There is no folder '{name}', and the Hugging Face Hub offers no such encoder"
            f"{f' of revision {revision}' if revision else ''}. Check [options.neural]."
        ) from None
    except Exception as error:  # The Hub's client passes on the errors of its HTTP library.
        raise RehangError(
            f"The encoder {name} could not be downloaded ({type(error).__name__}). Check the name, "
            "the network and the free disk space. Or copy the encoder's snapshot folder from "
            "another machine, and set encoder under [options.neural] to it."
        ) from None
    _demand_complete(folder, name)
    return EncoderFiles(name, folder.name, folder)
