"""nDCG@10 for every set and mode, the error rates of `confidence`, wordings, typos and the multilingual model."""

import os
from dataclasses import replace
from statistics import mean
from typing import Any

import relevance
import sets
from common import WORK, print_row
from sets import Question, answers, ndcg, serving

MODES: list[dict[str, Any]] = [{}, {"rerank": False}, {"mode": "keyword"}, {"mode": "semantic"}]
# The slower measures take one question in this many.
STEP = 5


def questions(name: str) -> list[Question]:
    return sets.without_wordings(sets.questions(name))


def score(found: list[dict[str, Any]], asked: list[Question]) -> str:
    return f"{mean(ndcg(answer['results'], question) for answer, question in zip(found, asked, strict=True)):.3f}"


def share_called(confidence: str, found: list[dict[str, Any]]) -> str:
    return f"{mean(answer.get('confidence') == confidence for answer in found):.1%}"


def print_set(name: str) -> None:
    asked, others = questions(name), sets.unanswerable(name)
    with serving(name) as server:
        by_mode = [answers(server, asked, **mode) for mode in MODES]
        wrongly_high = share_called("high", answers(server, others)) if others else ""
    print_row(name, *(score(found, asked) for found in by_mode), share_called("low", by_mode[0]), wrongly_high)


def print_wordings(name: str) -> None:
    asked = [question for question in sets.questions(name) if question.also]
    variants = [sets.without_wordings(asked), asked, sets.with_wrong_wordings(asked)]
    with serving(name) as server:
        print_row(name, len(asked), *(score(answers(server, variant), variant) for variant in variants))


def print_typos(name: str) -> None:
    asked = questions(name)[::STEP]
    misspelled = [replace(question, text=relevance.with_typo(question.text)) for question in asked]
    with serving(name) as server:
        print_row(name, *(score(answers(server, typed), typed) for typed in (asked, misspelled)))


def print_multilingual() -> None:
    (WORK / "multilingual.toml").write_text('model = "multilingual"')
    os.environ["APPLENOTES_CONFIG"] = str(WORK / "multilingual.toml")
    for name in ("xquad-de", "xquad-zh"):
        with serving(name, "multilingual") as server:
            print_row(name, score(answers(server, questions(name)), questions(name)))


def main() -> None:
    print_row("Set", "Default", "Formula", "Keyword", "Semantic", "Answerable, low", "Unanswerable, high")
    for name in sets.SAMPLE_SETS + sets.PUBLIC_SETS:
        print_set(name)
    print_row("Set", "Questions", "Without wordings", "With", "With the next question's")
    for name in ("til", "squad", "locomo"):
        print_wordings(name)
    print_row("Set", "As typed", "With typos")
    for name in ("squad", "locomo"):
        print_typos(name)
    print_row("Set", "Multilingual model")
    print_multilingual()


if __name__ == "__main__":
    main()
