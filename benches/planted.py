"""Notes whose secrets are labelled, each set with an index in the work folder."""

import hashlib
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import notestore
import sets
from common import BINARY, WORK

HERE = Path(__file__).parent / "secrets"
MARKED_SETS = ["fitting", "held-out"]
SECRET, FACT = re.compile("⟦(.*?)⟧"), re.compile("⟪(.*?)⟫")


@dataclass
class Note:
    id: str
    text: str
    secrets: list[str]
    # What its owner would look it up for, and what must not be masked.
    facts: list[str]


def marked(name: str) -> list[Note]:
    def note(number: int, line: str) -> Note:
        line = line.replace("\\n", "\n")
        return Note(f"{name}-{number}", re.sub("[⟦⟧⟪⟫]", "", line), SECRET.findall(line), FACT.findall(line))

    return [note(*own) for own in enumerate((HERE / f"{name}.txt").read_text("utf-8").splitlines())]


def of_library(name: str) -> list[Note]:
    """Its facts are the answers to its questions."""
    folder = sets.folder_of(name)
    rows = (line.split("\t") for line in (HERE / "labels.tsv").read_text("utf-8").splitlines())
    labels = [(id, secret) for own, id, secret in rows if own == name]
    labels += [(row["id"], row["secret"]) for path in folder.glob("secrets.jsonl") for row in sets.read_rows(path)]
    questions = [row for row in sets.read_rows(folder / "queries.jsonl") if row.get("answer")]
    notes = []
    for row in sets.notes(name):
        text = f"{row['title']}\n{row['text']}"
        secrets = [secret for id, secret in labels if id == row["id"]]
        answers = [own["answer"] for own in questions if own["relevant"].get(row["id"]) == 2 and own["answer"] in text]
        facts = [answer for answer in answers if not any(secret in answer for secret in secrets)]
        notes.append(Note(row["id"], text, secrets, facts))
    return notes


def notes(name: str) -> list[Note]:
    return marked(name) if name in MARKED_SETS else of_library(name)


def indexed(name: str) -> list[str]:
    """The flags that name a set's store and its index."""
    if name not in MARKED_SETS:
        return sets.indexed(name)
    folder = WORK / "secrets" / f"{name}-{hashlib.sha256((HERE / f'{name}.txt').read_bytes()).hexdigest()[:8]}"
    if not (folder / "NoteStore.sqlite").exists():
        parts = [(note.id, *note.text.partition("\n")) for note in marked(name)]
        notestore.build(folder, [{"id": id, "title": title, "text": text} for id, title, _, text in parts]).db.close()
    flags = ["--store", str(folder / "NoteStore.sqlite"), "--data-dir", str(folder / "data")]
    subprocess.run([BINARY, *flags, "index"], check=True, capture_output=True)
    return flags
