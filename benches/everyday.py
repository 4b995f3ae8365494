"""The everyday libraries, with the weights that ship: how often the answer is first, current and believed."""

from collections.abc import Iterable
from statistics import mean
from typing import Any

import sets
from common import print_row
from sets import Question

Result = dict[str, Any]
# The wordings that a question is given, and whether the deep model has a say.
VARIANTS = [("none", True), ("own", True), ("wrong", True), ("none", False), ("own", False)]


def is_first(question: Question, hits: list[Result]) -> bool:
    return any(map(question.is_answer, hits[:1]))


def is_lasting(question: Question, hits: list[Result]) -> bool:
    """The first hit is right, and its fact never changed."""
    return question.kind not in ("current", "former") and is_first(question, hits)


def print_header() -> None:
    print_row(
        *("Library, wordings", "First", "Among five", "`buried` first", "`current` first", "Or in its `newer`"),
        *("Needless `newer`", "`former` first", "`low`, answered", "`low`, unanswered"),
    )


def print_figures(name: str, wordings: str, deep: bool, results: list[tuple[Question, Result]]) -> None:
    answered = [(question, found["results"]) for question, found in results if question.relevant]

    def of_kind(kind: str) -> list[tuple[Question, list[Result]]]:
        return [(question, hits) for question, hits in answered if question.kind == kind]

    def with_newer(hits: list[Result]) -> list[Result]:
        return [note for hit in hits[:1] for note in (hit, *hit.get("newer", []))]

    columns: list[Iterable[bool]] = [
        (is_first(*own) for own in answered),
        (any(map(question.is_answer, hits[:5])) for question, hits in answered),
        (is_first(*own) for own in of_kind("buried")),
        (is_first(*own) for own in of_kind("current")),
        (any(map(question.is_answer, with_newer(hits))) for question, hits in of_kind("current")),
        (bool(hits[0].get("newer")) for question, hits in answered if is_lasting(question, hits)),
        (is_first(*own) for own in of_kind("former")),
        (found.get("confidence") == "low" for question, found in results if question.relevant),
        (found.get("confidence") == "low" for question, found in results if not question.relevant),
    ]
    label = f"{name}, {wordings}" + ("" if deep else ", without the deep model")
    print_row(label, *(f"{mean(column):.3f}" for column in columns))


def main() -> None:
    print_header()
    for name in sets.EVERYDAY_SETS:
        asked = sets.questions(name) + sets.unanswerable(name)
        variants = {"none": sets.without_wordings(asked), "own": asked, "wrong": sets.with_wrong_wordings(asked)}
        for wordings, deep in VARIANTS:
            with sets.serving(name, deep=deep) as server:
                found = sets.answers(server, variants[wordings])
            print_figures(name, wordings, deep, list(zip(variants[wordings], found, strict=True)))


if __name__ == "__main__":
    main()
