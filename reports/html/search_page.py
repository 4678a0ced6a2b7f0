"""The page of trees that `search` writes."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from rehang.reports.html.rendering import render
from rehang.reports.text.search_text import group_table, headline
from rehang.treebank.patterns.searching import Hit, Search
from rehang.treebank.sentence import Sentence

MOST_HITS = 500
MOST_GROUPS = 50
HITS_PER_GROUP = 30


def search_page(search: Search) -> str:
    sentences: dict[Sentence, int] = {}

    def packed(hits: Iterable[Hit], most: int) -> list[dict[str, Any]]:
        return [
            {
                "sentence": sentences.setdefault(hit.sentence, len(sentences)),
                "name": hit.name,
                "nodes": list(hit.nodes.items()),
            }
            for hit in islice(hits, most)
        ]

    hits = packed(search, MOST_HITS)
    groups: list[dict[str, Any]] = [{"value": None, "count": search.matches, "hits": hits}]
    for value, count in islice(search.by.items(), MOST_GROUPS):
        hits = packed(search.hits(value), HITS_PER_GROUP)
        groups.append({"value": value, "count": count, "hits": hits})
    relations = search.query.matcher.request.pattern.relations
    return render(
        "search.html",
        search=search,
        headline=headline(search),
        table=group_table(search, MOST_GROUPS),
        data={
            "groups": groups,
            "dependents": [relation.second for relation in relations if relation.kind == "edge"],
            "sentences": [
                {"forms": s.forms, "heads": s.heads, "labels": s.labels} for s in sentences
            ],
        },
    )
