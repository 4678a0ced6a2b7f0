"""The one place that opens a stored file of any format version, and brings it up to date."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from rehang.treebank.errors import RehangError

Content = TypeVar("Content")


@dataclass(frozen=True)
class StoredFormat(Generic[Content]):
    """A kind of stored file. To change it, append a migration: that raises its version."""

    migrations: tuple[Callable[[Content], Content], ...] = ()
    """The first turns version 1 into version 2, and so on."""

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def migrate(self, content: Content, version: object, name: object) -> Content:
        """The content of the file `name`, which says that it has `version`, as it is now."""
        for migration in self.migrations[self.check(version, name) - 1 :]:
            content = migration(content)
        return content

    def check(self, version: object, name: object) -> int:
        """Refuse a version that this Rehang cannot read."""
        if not isinstance(version, int) or version < 1:
            raise RehangError(f"{name} is damaged: its format version is {version!r}.")
        if version > self.version:
            raise RehangError(
                f"{name} was written by a newer Rehang (format {version}; this one reads up to "
                f"{self.version}). Upgrade Rehang to open it."
            )
        return version
