import json

import rehang
from rehang.cli import options


def command(as_json: options.Json = False) -> None:
    """Show transforms, tag sources, parsers, constructions and schemes."""
    from rehang.reports.text.terminal import print_table

    catalogue = rehang.catalogue()
    if as_json:
        print(json.dumps(catalogue, indent=1, ensure_ascii=False))
        return
    for kind, names in catalogue.items():
        print_table(["name", "description"], list(names.items()), kind.capitalize())
