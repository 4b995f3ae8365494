"""What the scorer's networks learn from a set's trials."""

from collections.abc import Callable
from typing import Any

import sets
from network import Choice, Features, as_values
from trials import Trial

# Everyday libraries are what the product is for.
EVERYDAY_WEIGHT = 2.0
# A set with fewer searches than this counts for less than the others.
FULL_SET = 150
KEYWORD_WEIGHT = 0.5
# How much a search counts once more as it was before the reranker read any hit, or without its question.
UNREAD_WEIGHT = 0.3
UNASKED_WEIGHT = 0.5
# An outdated answer does more harm than a later note that is named for nothing.
REPLACED_WEIGHT = 3
OF_THE_QUESTION = ["relevance", "is_past_tense", "is_present_tense", "is_personal", "query_words", "is_terse"]


def forgetting(candidates: list[Features], *unknown: str) -> list[Features]:
    return [[(name, None if name in unknown else value) for name, value in features] for features in candidates]


def balanced(trials: list[Trial], lessons_of: Callable[[Trial], list[Choice]]) -> list[Choice]:
    """A set counts the same however many questions it has."""
    choices = [choice for trial in trials for choice in lessons_of(trial)]
    weight = EVERYDAY_WEIGHT if trials[0].set in sets.EVERYDAY_SETS else 1.0
    weight /= max(sum(choice.weight for choice in choices), FULL_SET)
    return [Choice(choice.values, choice.right, choice.weight * weight) for choice in choices]


def is_scored(trial: Trial) -> bool:
    """Where a fact has changed, its old version matches the question as well. That is for `replaces` to settle."""
    return bool(trial.hits and trial.hits[0]["alone"]) and trial.question.kind != "current"


def which_answers(trial: Trial, opinion: str) -> list[Choice]:
    candidates, right = [hit[opinion] for hit in trial.hits], [trial.is_answer(hit) for hit in trial.hits]
    if trial.mode == "keyword":
        return [Choice(as_values(candidates), right, KEYWORD_WEIGHT)]
    unread = forgetting(candidates, "logit")
    return [Choice(as_values(candidates), right), Choice(as_values(unread), right, UNREAD_WEIGHT)]


def answers(trial: Trial) -> list[Choice]:
    return which_answers(trial, "alone") if is_scored(trial) and trial.wordings == "none" else []


def answers_reworded(trial: Trial) -> list[Choice]:
    return which_answers(trial, "reworded") if is_scored(trial) and trial.wordings == "own" else []


def earlier_versions(trial: Trial) -> list[dict[str, Any]]:
    """The hits of which the labels say whether a later note replaces them.

    Nothing replaces the answer, unless a former state is asked for. Where a fact has changed, the best hit that
    does not answer is taken for its old version.
    """
    if trial.question.kind == "former" or trial.wordings == "wrong" or trial.among:
        return []
    best = [hit for hit in trial.hits[:2] if hit["later"]]
    answering = [hit for hit in best if trial.is_answer(hit)]
    others = [hit for hit in best if not trial.is_answer(hit) and trial.question.kind == "current"]
    return answering + others[:1]


def replaces(trial: Trial) -> list[Choice]:
    """Once as a search sees a hit's later notes, and once without the question, as `get-note` does."""
    choices = []
    for hit in earlier_versions(trial):
        candidates = [later["features"] for later in hit["later"]]
        has_changed = trial.question.kind == "current" and not trial.is_answer(hit)
        right = [has_changed and trial.is_answer(later) for later in hit["later"]]
        unasked = forgetting(candidates, *OF_THE_QUESTION)
        weight = REPLACED_WEIGHT if any(right) else 1
        choices.append(Choice(as_values(candidates), right, weight))
        choices.append(Choice(as_values(unasked), right, weight * UNASKED_WEIGHT))
    return choices
