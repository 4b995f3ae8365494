"""What each part of the formula is worth: the top hits are scored again from `explain`, with one part left out.

It uses the indexes that ranking.py has built.
"""

from functools import partial
from statistics import mean
from typing import Any

from common import print_row
from ranking import STEP, questions
from sets import PUBLIC_SETS, SAMPLE_SETS, answers, ndcg, serving

PARTS = ["nothing", "trust", "share", "damping", "title boost", "recency", "period", "tier"]
DEPTH = 40


def score_without(part: str, hit: dict[str, Any]) -> float:
    explain = hit["explain"]

    def kept(name: str, value: float) -> float:
        return 1 if name == part else value

    def vote(name: str) -> float:
        if name not in explain:
            return 0
        listed = explain[name]
        weight = kept("share", listed["weight"]) if name == "keyword" else listed["weight"]
        plain = listed["vote"] / (listed["weight"] * listed["trust"])
        return plain * weight * kept("trust", listed["trust"])

    fused = kept("damping", explain["credence"]) * vote("keyword") + vote("semantic")
    boosts = kept("title boost", explain["titleBoost"]) * kept("period", explain["periodBoost"])
    tier = 0 if part == "tier" else int(hit["score"])
    return tier + fused * boosts * kept("recency", explain["recency"])


def scores(name: str) -> list[str]:
    asked = questions(name)
    asked = asked[::STEP] if len(asked) > 500 else asked
    with serving(name) as server:
        found = answers(server, asked, limit=DEPTH, explain=True, rerank=False)

    def gain(part: str) -> float:
        ranked = (sorted(answer["results"], key=partial(score_without, part), reverse=True) for answer in found)
        return mean(map(ndcg, ranked, asked))

    return [f"{gain(part):.3f}" for part in PARTS]


if __name__ == "__main__":
    print_row("Set, without", *PARTS)
    for name in SAMPLE_SETS + PUBLIC_SETS:
        print_row(name, *scores(name))
