"""nDCG@10 for every set and mode, the error rates of `confidence`, and the multilingual model."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median, quantiles
from typing import Any

import notestore
import relevance
from client import Mcp
from common import BINARY, SHARED, WORK, milliseconds, peak_megabytes, print_row, program

PUBLIC_SETS = ["til", "squad", "locomo", "qmsum", "scifact-train", "xquad-de", "xquad-zh"]
SAMPLE_SETS = ["recollections", "recollections-2"]
# Questions that a set's notes cannot answer come from the next set in this ring.
RING = ["squad", "locomo", "qmsum", "scifact-train"]
MODES: list[dict[str, Any]] = [{}, {"rerank": False}, {"mode": "keyword"}, {"mode": "semantic"}]
# The slower measures take one question in this many.
STEP = 5


@dataclass
class Question:
    text: str
    # Grades by the note's id, or in the sample library by its title.
    relevant: dict[str, int]


def own_lines(name: str) -> list[str]:
    return Path(__file__).with_name(name).read_text("utf-8").splitlines()[1:]


def questions(name: str) -> list[Question]:
    if name in SAMPLE_SETS:
        return [Question(text, {title: 1}) for text, title in (line.split("\t") for line in own_lines(f"{name}.tsv"))]
    rows = map(json.loads, (SHARED / "eval" / name / "queries.jsonl").read_text("utf-8").splitlines())
    return [Question(row["text"], {notestore.identifier(id): n for id, n in row["relevant"].items()}) for row in rows]


@contextmanager
def serving(name: str, work: str = "english") -> Iterator[Mcp]:
    """Indexes are kept in the work folder, so a second run embeds nothing."""
    folder = WORK / work / name
    if name in SAMPLE_SETS:
        command = [str(BINARY), "--demo", "--data-dir", str(WORK / "sample")]
    else:
        if not (folder / "NoteStore.sqlite").exists():
            notestore.build(folder, notestore.read_notes(SHARED / "eval" / name / "notes.jsonl.gz")).db.close()
        command = program(folder).command
    subprocess.run([*command, "index"], check=True, capture_output=True)
    with Mcp([*command, "mcp"]) as server:
        yield server


def ndcg(hits: list[dict[str, Any]], question: Question) -> float:
    names = [hit["title"] if hit["title"] in question.relevant else hit["id"] for hit in hits]
    # Two notes of the sample library have one title, and it counts once.
    return relevance.ndcg([name if name not in names[:at] else "" for at, name in enumerate(names)], question.relevant)


def answers(server: Mcp, asked: list[Question], **arguments: Any) -> list[dict[str, Any]]:
    return [server.call("search-notes", query=question.text, **arguments) for question in asked]


def score(found: list[dict[str, Any]], asked: list[Question]) -> str:
    return f"{mean(ndcg(answer['results'], question) for answer, question in zip(found, asked, strict=True)):.3f}"


def share_called(confidence: str, found: list[dict[str, Any]]) -> str:
    return f"{mean(answer.get('confidence') == confidence for answer in found):.1%}"


def unanswerable(name: str) -> list[Question]:
    if name in RING:
        return questions(RING[(RING.index(name) + 1) % len(RING)])[:: 2 * STEP]
    return [Question(text, {}) for text in own_lines("unanswered.txt")] if name in [*SAMPLE_SETS, "til"] else []


def print_set(name: str) -> None:
    asked, others = questions(name), unanswerable(name)
    with serving(name) as server:
        by_mode = [answers(server, asked, **mode) for mode in MODES]
        wrongly_high = share_called("high", answers(server, others)) if others else ""
    print_row(name, *(score(found, asked) for found in by_mode), share_called("low", by_mode[0]), wrongly_high)


def print_typos(name: str) -> None:
    asked = questions(name)[::STEP]
    misspelled = [Question(relevance.with_typo(question.text), question.relevant) for question in asked]
    with serving(name) as server:
        print_row(name, *(score(answers(server, typed), typed) for typed in (asked, misspelled)))


def print_speed() -> None:
    with serving("til") as server:
        server.call("search-notes", query="load both models")
        for name, arguments in (("Default", {}), ("First stage", {"rerank": False, "limit": 20})):
            times = []
            for question in questions("til"):
                started = time.perf_counter()
                server.call("search-notes", query=question.text, **arguments)
                times.append(time.perf_counter() - started)
            print_row(name, milliseconds(median(times)), milliseconds(quantiles(times, n=20)[-1]))
        print_row("Peak memory", f"{peak_megabytes(server.process.pid):.0f} MB")


def print_multilingual() -> None:
    (WORK / "multilingual.toml").write_text('model = "multilingual"')
    os.environ["APPLENOTES_CONFIG"] = str(WORK / "multilingual.toml")
    for name in ("xquad-de", "xquad-zh"):
        with serving(name, "multilingual") as server:
            print_row(name, score(answers(server, questions(name)), questions(name)))


def main() -> None:
    print_row("Set", "Default", "First stage", "Keyword", "Semantic", "Answerable, low", "Unanswerable, high")
    for name in SAMPLE_SETS + PUBLIC_SETS:
        print_set(name)
    print_row("Search of til", "Median", "95th percentile")
    print_speed()
    print_row("Set", "As typed", "With typos")
    for name in ("squad", "locomo"):
        print_typos(name)
    print_row("Set", "Multilingual model")
    print_multilingual()


if __name__ == "__main__":
    main()
