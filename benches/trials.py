"""Searches of the labelled sets with given weights, and all that the scorer knew in each."""

import json
import random
import subprocess
from dataclasses import dataclass, field, replace
from typing import Any

import notestore
import sets
from common import BINARY
from network import Features
from sets import Question

# Of a large set, about this many questions are asked, beside those that have wordings.
MOST_QUESTIONS = 400
# One question in this many is also asked by keyword, as it is before there are vectors.
KEYWORD_STEP = 4
# And one in this many among a few notes.
SMALL_STEP = 3


@dataclass
class Trial:
    set: str
    question: Question
    # "none", "own" or "wrong"
    wordings: str = "none"
    mode: str = "hybrid"
    # For a search among one note's passages: its id, and the paragraph that answers.
    within: str | None = None
    paragraph: str = ""
    # The ids of a few notes that stand for a small library, or a folder.
    among: list[str] | None = None
    # Whether the deep model has a say.
    deep: bool = True
    hits: list[dict[str, Any]] = field(default_factory=list)
    wordings_features: Features = field(default_factory=list)

    def is_usual(self, wordings: str, deep: bool = True) -> bool:
        return (self.mode, self.wordings, self.deep) == ("hybrid", wordings, deep) and not self.among

    def result(self) -> dict[str, Any]:
        """As `search-notes` would give it."""
        return {"results": self.hits, "confidence": "high" if any(hit["strong"] for hit in self.hits[:10]) else "low"}

    def is_answer(self, hit: dict[str, Any]) -> bool:
        return sets.has_text_of(self.paragraph, hit["passage"]) if self.within else self.question.is_answer(hit)


def sampled(asked: list[Question]) -> list[Question]:
    step = max(len(asked) // MOST_QUESTIONS, 1)
    return [question for at, question in enumerate(asked) if question.also or at % step == 1 % step]


def of_passages() -> list[Trial]:
    paragraphs = {notestore.identifier(note["id"]): note for note in sets.notes("squad")}
    articles = {note["title"]: notestore.identifier(note["id"]) for note in sets.notes(sets.JOINED)}

    def trial(question: Question) -> Trial:
        paragraph = paragraphs[next(iter(question.relevant))]
        return Trial(
            sets.JOINED, question, within=articles[paragraph["title"]], paragraph=paragraph["text"], deep=False
        )

    return [trial(question) for question in sampled(sets.without_wordings(sets.questions("squad")))]


def among_few(trial: Trial, ids: list[str], dice: random.Random) -> Trial:
    """Now and then the answer is not one of them."""
    relevant = trial.question.relevant if dice.random() < 0.7 else {}
    others = [id for id in dice.sample(ids, dice.choice([3, 6, 12, 30])) if id not in trial.question.relevant]
    return replace(trial, question=replace(trial.question, relevant=relevant), among=[*relevant, *others])


def planned(name: str) -> list[Trial]:
    if name == sets.JOINED:
        return of_passages()
    unanswerable = sets.unanswerable(name)
    asked = sampled(sets.questions(name)) + (unanswerable if name in sets.EVERYDAY_SETS else unanswerable[:30])
    worded = [question for question in asked if question.also]
    trials = [Trial(name, question) for question in sets.without_wordings(asked)]
    trials += [Trial(name, question, "own") for question in worded]
    trials += [Trial(name, question, "wrong") for question in sets.with_wrong_wordings(worded)]
    trials += [replace(trial, mode="keyword") for trial in trials[::KEYWORD_STEP]]
    if name in sets.EVERYDAY_SETS:
        ids, dice = [notestore.identifier(note["id"]) for note in sets.notes(name)], random.Random(0)
        trials += [among_few(trial, ids, dice) for trial in trials[::SMALL_STEP]]
    if name in sets.DEEP_SETS:
        trials += [replace(trial, deep=False) for trial in trials if trial.mode == "hybrid"]
    return trials


def run(name: str, scorer: str) -> list[Trial]:
    """`scorer` is the text of a file of weights."""
    trials = planned(name)
    asked = [
        {"query": own.question.text, "also": own.question.also, "mode": own.mode}
        | {"within": own.within, "among": own.among, "deep": own.deep}
        for own in trials
    ]
    *_, store, _, data, _, _ = sets.indexed(name)
    job = json.dumps({"scorer": scorer, "questions": asked}).encode()
    found = subprocess.check_output([BINARY.parent / "examples/internals", "judge", store, data], input=job)
    for trial, answer in zip(trials, json.loads(found), strict=True):
        trial.hits, trial.wordings_features = answer["hits"], answer["wordings"]
    return trials
