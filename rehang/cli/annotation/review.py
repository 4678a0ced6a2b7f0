import logging
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder of an audit, or of agree.")],
    port: Annotated[int, Option("--port", metavar="N", help="By default, any free one.")] = 0,
) -> None:
    """Review suggestions in a browser. Each answer is saved, and ranks the rest again."""
    from rehang.reports.html.review_server import review

    with review(folder, port=port) as server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        logging.getLogger("rehang").info(
            "Open this address in a browser. Answers are saved to %s. Ctrl-C stops.", server.file
        )
        server.wait()
