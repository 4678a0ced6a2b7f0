"""Getting text out of files and into them: compressed, in chunks, and never half-written."""

import codecs
import os
import re
import tomllib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from typing import IO, Any

from rehang.treebank.errors import RehangError

STANDARD_STREAM = Path("-")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
CHUNK_BYTES = 1 << 16
"""Small enough to stay in the processor's cache, and for most chunks to be plain ASCII."""
_NAME_THE_ENCODING = ", or name its encoding with --encoding, such as latin2 or utf-16"


def content_suffix(path: Path) -> str:
    """The extension in lower case, looking past that of the compression."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a plain or compressed file, or standard input for `-`."""
    from xopen import xopen

    try:
        with xopen("-" if path == STANDARD_STREAM else path, "rb", threads=0) as stream:
            yield stream
    except (EOFError, OSError, zlib.error, LZMAError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise RehangError(f"{path}: {error.strerror}. Check the path.") from None
        raise RehangError(
            f"{path}: the archive is cut off or damaged ({error}). Get a fresh copy."
        ) from None


def read_chunks(
    path: Path, encoding: str = "utf-8", cure: str = _NAME_THE_ENCODING
) -> Iterator[str]:
    """The text of a file piece by piece, with its line ends as they are."""
    try:
        " ".encode(encoding)  # Refuses codecs such as hex, which are not for text.
        decoder = codecs.getincrementaldecoder(encoding)()
    except LookupError:
        raise RehangError(f"Unknown encoding '{encoding}'. Try utf-8, latin2 or cp1250.") from None
    line = 1
    with open_bytes(path) as stream:
        try:
            while data := stream.read(CHUNK_BYTES):
                yield decoder.decode(data)
                line += data.count(b"\n")
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            raise RehangError(
                f"{path}, line {line}: the text is not {encoding}. Save it as UTF-8{cure}."
            ) from None


def peek(path: Path) -> str:
    """The first piece of a file, less any byte order mark: enough to see ASCII in any encoding."""
    return next(read_chunks(path, "latin-1")).replace("\0", "").lstrip("\xef\xbb\xbf\xfe\xff")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except OSError as error:
        raise RehangError(f"{path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise RehangError(f"{path}: the text is not UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
        raise RehangError(
            f"{path} is not valid TOML: {error}: {line[:80]!r}. "
            'Settings look like name = "text", with plain spaces and straight quotes.'
        ) from None


def readable(name: str) -> str:
    """A file's name as proper text, whatever its bytes and the locale."""
    return os.fsencode(name).decode(errors="replace")


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_STREAM else readable(path.absolute().name)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        if path.is_dir():
            raise RehangError(f"{path} is a folder. Give the name of a file.")
        yield path  # A device or a pipe must not be replaced.
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".rehang-draft-{os.urandom(6).hex()}{path.suffix.lower()}")
    try:
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())
