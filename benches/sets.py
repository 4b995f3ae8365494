"""The labelled sets: their questions, and an index of each in the work folder."""

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import notestore
import relevance
from client import Mcp
from common import BINARY, SHARED, WORK

HERE = Path(__file__).parent
EVERYDAY_SETS = ["pocket", "campus", "allotment", "workshop"]
SAMPLE_SETS = ["recollections", "recollections-2"]
PUBLIC_SETS = ["til", "squad", "locomo", "qmsum", "scifact-train", "xquad-de", "xquad-zh"]
# The paragraphs of `squad`, joined by title into long notes.
JOINED = "squad-joined"
# The deep model would take half an hour for each of the other English sets.
DEEP_SETS = [*EVERYDAY_SETS, *SAMPLE_SETS, "til", "squad", "locomo"]
# Questions that a set's notes cannot answer come from the next set in this ring.
RING = ["squad", "locomo", "qmsum", "scifact-train"]
# The share of a paragraph that counts as its text is one run of this many characters.
RUN = 80


@dataclass
class Question:
    text: str
    # Grades by the note's id, or in the sample library by its title. Empty if no note answers.
    relevant: dict[str, int]
    also: list[str] = field(default_factory=list)
    kind: str = ""

    def grade(self, hit: dict[str, Any]) -> int:
        return self.relevant.get(hit["id"]) or self.relevant.get(hit.get("title", ""), 0)

    def is_answer(self, hit: dict[str, Any]) -> bool:
        return self.grade(hit) == max(self.relevant.values(), default=None)


def folder_of(name: str) -> Path:
    own = HERE / "libraries" / name
    return own if own.exists() else SHARED / "eval" / name


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def own_lines(name: str) -> list[str]:
    return (HERE / name).read_text("utf-8").splitlines()[1:]


def read_questions(path: Path) -> list[Question]:
    def question(row: dict[str, Any]) -> Question:
        relevant = {notestore.identifier(id): grade for id, grade in row.get("relevant", {}).items()}
        return Question(row["text"], relevant, row.get("also", []), row.get("kind", ""))

    return [question(row) for row in read_rows(path)]


def questions(name: str) -> list[Question]:
    if name in SAMPLE_SETS:
        return [Question(text, {title: 1}) for text, title in (line.split("\t") for line in own_lines(f"{name}.tsv"))]
    return read_questions(folder_of(name) / "queries.jsonl")


def unanswerable(name: str) -> list[Question]:
    if name in EVERYDAY_SETS:
        return read_questions(folder_of(name) / "unanswered.jsonl")
    if name in RING:
        return [Question(other.text, {}) for other in questions(RING[(RING.index(name) + 1) % len(RING)])[::10]]
    return [Question(text, {}) for text in own_lines("unanswered.txt")] if name in [*SAMPLE_SETS, "til"] else []


def without_wordings(asked: list[Question]) -> list[Question]:
    return [replace(question, also=[]) for question in asked]


def with_wrong_wordings(asked: list[Question]) -> list[Question]:
    """Each question gets those of the next, which is often about the same people or the same article."""
    others = asked[1:] + asked[:1]
    return [replace(question, also=other.also) for question, other in zip(asked, others, strict=True)]


def notes(name: str) -> list[dict[str, Any]]:
    if name == JOINED:
        articles = defaultdict(list)
        for paragraph in notes("squad"):
            articles[paragraph["title"]].append(paragraph)
        return [{**own[0], "text": "\n\n".join(each["text"] for each in own)} for own in articles.values()]
    plain = folder_of(name) / "notes.jsonl"
    return read_rows(plain) if plain.exists() else notestore.read_notes(plain.with_suffix(".jsonl.gz"))


def has_text_of(paragraph: str, content: str) -> bool:
    return any(paragraph[at : at + RUN] in content for at in range(0, max(len(paragraph) - RUN, 1), RUN // 4))


def indexed(name: str, work: str = "english", deep: bool = True) -> list[str]:
    """The flags that name a set's store and its index. Indexes are kept, so a second run embeds nothing."""
    folder = WORK / work / name
    if name in SAMPLE_SETS:
        flags = ["--demo", "--data-dir", str(WORK / "sample")]
    else:
        if not (folder / "NoteStore.sqlite").exists():
            notestore.build(folder, notes(name)).db.close()
        flags = ["--store", str(folder / "NoteStore.sqlite"), "--data-dir", str(folder / "data")]
    flags += ["--deep", str(deep and work == "english" and name in DEEP_SETS)]
    subprocess.run([BINARY, *flags, "index"], check=True, capture_output=True)
    return flags


@contextmanager
def serving(name: str, work: str = "english", deep: bool = True) -> Iterator[Mcp]:
    with Mcp([str(BINARY), *indexed(name, work, deep), "mcp"]) as server:
        yield server


def answers(server: Mcp, asked: list[Question], **arguments: Any) -> list[dict[str, Any]]:
    def wordings(question: Question) -> dict[str, list[str]]:
        return {"also": question.also} if question.also else {}

    return [server.call("search-notes", query=own.text, **wordings(own), **arguments) for own in asked]


def ndcg(hits: list[dict[str, Any]], question: Question) -> float:
    names = [hit["title"] if hit["title"] in question.relevant else hit["id"] for hit in hits]
    # Two notes of the sample library have one title, and it counts once.
    return relevance.ndcg([name if name not in names[:at] else "" for at, name in enumerate(names)], question.relevant)
