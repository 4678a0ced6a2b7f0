from typing import Annotated

from typer import Argument, Option

import rehang
from rehang.treebank.disk.fetching import DEFAULT_RELEASE


def command(
    name: Annotated[str, Argument(metavar="NAME", help="Such as Czech-CAC.")],
    release: Annotated[str, Option(metavar="NUMBER", help="The release.")] = DEFAULT_RELEASE,
) -> None:
    """Download a Universal Dependencies treebank into the cache."""
    folder, licence = rehang.fetch(name, release)
    print(folder)
    print(f"Licence: {licence}")
