"""Models on disk: numpy arrays and JSON settings, with a format version and no pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rehang.treebank.disk.files import replacing, write_text
from rehang.treebank.disk.versions import StoredFormat
from rehang.treebank.errors import RehangError

_DAMAGE_ERRORS = (
    *(OSError, EOFError, zipfile.BadZipFile, zlib.error, TokenError, RuntimeError),
    *(ValueError, TypeError, LookupError, AttributeError, RehangError),
)


class Stored(NamedTuple):
    settings: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def array(self, name: str, dtype: DTypeLike, *shape: int | None) -> NDArray[Any]:
        """An array that is sure to have this type and shape. `None` stands for any length."""
        array = self.arrays[name]
        if array.dtype != dtype or array.ndim != len(shape):
            raise ValueError(f"'{name}' has the wrong type")
        if any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True)):
            raise ValueError(f"'{name}' has the wrong shape")
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise ValueError(f"'{name}' holds numbers that are not finite")
        return np.ascontiguousarray(array)


ModelFormat = StoredFormat[Stored]


def save_arrays(
    folder: Path,
    name: str,
    model_format: ModelFormat,
    settings: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any]],
) -> None:
    """Write NAME.json and NAME.npz. The same model gives the same bytes."""
    with replacing(folder / f"{name}.npz") as draft, zipfile.ZipFile(draft, "w") as archive:
        for key, array in arrays.items():
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
    header = {"format": model_format.version, "checksum": _checksum(settings), "settings": settings}
    write_text(folder / f"{name}.json", json.dumps(header, ensure_ascii=False, indent=1) + "\n")


@contextmanager
def loading_arrays(folder: Path, name: str, model_format: ModelFormat) -> Iterator[Stored]:
    """Yield what `save_arrays` wrote, migrated. Build the model inside the block.

    A missing key, a wrong type or a `ValueError` in the block is reported as a damaged model.
    """
    with _reporting_damage(folder, name):
        header = json.loads((folder / f"{name}.json").read_bytes())
        version = int(header["format"])
    model_format.check(version, title := f"The {name} model in {folder}")
    with _reporting_damage(folder, name):
        if header["checksum"] != _checksum(header["settings"]):
            raise ValueError("its settings were changed")
        with zipfile.ZipFile(folder / f"{name}.npz") as archive:
            arrays = {Path(key).stem: _read(archive, key) for key in archive.namelist()}
        yield model_format.migrate(Stored(header["settings"], arrays), version, title)


def _read(archive: zipfile.ZipFile, key: str) -> NDArray[Any]:
    with archive.open(key) as member:
        array: NDArray[Any] = np.lib.format.read_array(member, allow_pickle=False)
        if member.read(1):  # The archive's own checksum is only verified at the end of a member.
            raise ValueError(f"'{key}' is too long")
        return array


def _checksum(settings: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(settings).encode())


@contextmanager
def _reporting_damage(folder: Path, name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE_ERRORS as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise RehangError(
            f"{folder}: the {name} model is damaged or incomplete ({cause}). "
            "Get a fresh copy, or train it again."
        ) from None
