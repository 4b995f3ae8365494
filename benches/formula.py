"""What each part of the formula is worth: the top hits are scored again from `explain`, with one part left out.

It uses the indexes that ranking.py has built.
"""

import json
from functools import partial
from statistics import mean
from typing import Any

import notestore
import relevance
from common import SHARED, WORK, print_row, program
from ranking import SETS

PARTS = ["nothing", "trust", "share", "credence", "trust, share and credence", "title boost", "period", "tier"]
DEPTH = 100


def score_without(part: str, hit: dict[str, Any]) -> float:
    explain = hit["explain"]

    def kept(name: str, value: float) -> float:
        return 1 if name in part else value

    def vote(name: str) -> float:
        if name not in explain:
            return 0
        listed = explain[name]
        weight = kept("share", listed["weight"]) if name == "keyword" else listed["weight"]
        plain = listed["vote"] / (listed["weight"] * listed["trust"])
        return plain * weight * kept("trust", listed["trust"])

    fused = kept("credence", explain["credence"]) * vote("keyword") + vote("semantic")
    boosts = kept("title boost", explain["titleBoost"]) * kept("period", explain["periodBoost"]) * explain["recency"]
    tier = 0 if part == "tier" else int(hit["score"])
    return tier + fused * boosts


def scores(name: str) -> list[str]:
    gains: dict[str, list[float]] = {part: [] for part in PARTS}
    lines = (SHARED / "eval" / name / "queries.jsonl").read_text("utf-8").splitlines()
    with program(WORK / "english" / name).mcp() as server:
        for query in map(json.loads, lines):
            relevant = {notestore.identifier(id): grade for id, grade in query["relevant"].items()}
            hits = server.call("search-notes", query=query["text"], limit=DEPTH, explain=True)["results"]
            for part in PARTS:
                ranked = sorted(hits, key=partial(score_without, part), reverse=True)
                gains[part].append(relevance.ndcg([hit["id"] for hit in ranked], relevant))
    return [f"{mean(gains[part]):.3f}" for part in PARTS]


if __name__ == "__main__":
    print_row("Without", *SETS)
    for row in zip(PARTS, *map(scores, SETS), strict=True):
        print_row(*row)
