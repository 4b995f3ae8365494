"""Fits models/scorer.toml, and reports each set with weights that were fitted without it.

It learns from searches with the present weights, which choose the hits that are read. So after a change of the
features, run it twice.
"""

from collections.abc import Callable
from pathlib import Path
from statistics import mean

import everyday
import lessons
import network
import numpy as np
import sets
import trials
from common import print_row
from network import Choice, Network, as_values
from trials import Trial

WEIGHTS = Path(__file__).parent.parent / "models/scorer.toml"
# Sets that share notes or questions are left out together. `scifact-train` is in none, as a test of the weights.
GROUPS = [
    *([name] for name in sets.EVERYDAY_SETS),
    sets.SAMPLE_SETS,
    ["til"],
    ["squad", sets.JOINED, "xquad-de", "xquad-zh"],
    ["locomo"],
    ["qmsum"],
]
# A wrong guess is to cost nothing, so a search with one counts this many times.
WRONG_WEIGHT = 12
# In the everyday libraries, the share of answered questions that may be called `low`, and the share of right first
# hits on an unchanged fact that may name a later note.
WRONGLY_LOW = 0.11
WRONGLY_REPLACED = 0.19

BySet = dict[str, list[Trial]]


def fit_one(
    by_set: BySet, lessons_of: Callable[[Trial], list[Choice]], names: list[str], hidden: int, penalty: float
) -> Network:
    choices = [choice for own in by_set.values() for choice in lessons.balanced(own, lessons_of)]
    return network.fit(choices, names, hidden, penalty)


def fit_aptness(by_set: BySet, alone: Network, reworded: Network) -> Network:
    """The mixture of the two opinions that makes the answers likeliest."""

    def likelihood(trial: Trial, opinion: str, of: Network) -> float:
        right = [trial.is_answer(hit) for hit in trial.hits]
        return of.likelihood(Choice(as_values([hit[opinion] for hit in trial.hits]), right))

    worded, weights = [], []
    for own in by_set.values():
        own = [trial for trial in own if trial.wordings != "none" and lessons.is_scored(trial)]
        worded += own
        weights += [(WRONG_WEIGHT if trial.wordings == "wrong" else 1) / len(own) for trial in own]
    likelihoods = [(likelihood(trial, "reworded", reworded), likelihood(trial, "alone", alone)) for trial in worded]
    return network.fit_mixture([trial.wordings_features for trial in worded], np.array(likelihoods), np.array(weights))


def thresholds(by_set: BySet, replaces: Network) -> str:
    asked = [trial for name in sets.EVERYDAY_SETS for trial in by_set.get(name, [])]
    answered = [trial for trial in asked if trial.is_usual("own") and trial.question.relevant]
    surest = [max(hit["probability"] for hit in trial.hits) for trial in answered]
    firsts = [trial.hits[0] for trial in answered if everyday.is_lasting(trial.question, trial.hits)]
    later = [[later["features"] for later in hit["later"]] for hit in firsts]
    likeliest = [replaces.probabilities(as_values(own)).max() if own else 0 for own in later]
    return (
        f"strong_from = {np.quantile(surest, WRONGLY_LOW):.3f}\n"
        f"newer_from = {np.quantile(likeliest, 1 - WRONGLY_REPLACED):.3f}\n"
    )


def fitted(by_set: BySet) -> str:
    """The text of a file of weights."""
    hits = [hit for own in by_set.values() for trial in own for hit in trial.hits]
    example = next(hit for hit in hits if hit["reworded"] and hit["later"])
    alone = fit_one(by_set, lessons.answers, network.names_of(example["alone"]), 8, 0.001)
    reworded = fit_one(by_set, lessons.answers_reworded, network.names_of(example["reworded"]), 4, 0.003)
    replaces = fit_one(by_set, lessons.replaces, network.names_of(example["later"][0]["features"]), 0, 0.0005)
    tables = [
        alone.as_toml("answers"),
        reworded.as_toml("answers_reworded"),
        fit_aptness(by_set, alone, reworded).as_toml("apt"),
        replaces.as_toml("replaces"),
    ]
    return "\n".join(["# Written by benches/fit.py.\n" + thresholds(by_set, replaces), *tables])


def report(name: str, done: list[Trial]) -> None:
    def usual(wordings: str, deep: bool = True) -> list[Trial]:
        return [trial for trial in done if trial.is_usual(wordings, deep)]

    if name in sets.EVERYDAY_SETS:
        for wordings, deep in everyday.VARIANTS:
            results = [(own.question, own.result()) for own in usual(wordings, deep)]
            everyday.print_figures(name, wordings, deep, results)
    elif name == sets.JOINED:
        print_row(name, f"first {mean(trial.is_answer(trial.hits[0]) for trial in done):.3f}")
    else:
        worded = {trial.question.text for trial in usual("own")}
        same_questions = [trial for trial in usual("none") if trial.question.text in worded]
        columns = [usual("none"), same_questions, usual("own"), usual("wrong"), usual("none", deep=False)]
        gains = [[sets.ndcg(own.hits, own.question) for own in column if own.question.relevant] for column in columns]
        print_row(name, *(f"{mean(column):.3f}" if column else "" for column in gains))


def main() -> None:
    by_set = {name: trials.run(name, WEIGHTS.read_text()) for group in GROUPS for name in group}
    WEIGHTS.write_text(fitted(by_set))
    everyday.print_header()
    print_row("Other sets", "nDCG@10", "Worded ones: without", "With", "With the next one's", "Without the deep model")
    for group in GROUPS:
        weights = fitted({name: own for name, own in by_set.items() if name not in group})
        for name in group:
            report(name, trials.run(name, weights))


if __name__ == "__main__":
    main()
