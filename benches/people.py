"""Precision and recall of the people that are found: on `pocket`, on `locomo`, and on people.tsv.

A pair is a person and a note that names them. The weights were fitted on the names of `locomo`.
"""

import re
from collections.abc import Iterable

import notestore
from client import Mcp
from common import SHARED, empty_folder, print_row, program
from sets import own_lines, read_rows, serving

Pairs = set[tuple[str, str]]


def found_pairs(server: Mcp) -> Pairs:
    entities = server.call("list-entities", limit=500)["entities"]
    people = [entity["name"] for entity in entities if entity["type"] == "person"]
    return {
        (name, note["id"]) for name in people for note in server.call("entity-notes", entity=name, limit=500)["results"]
    }


def print_scores(name: str, found: Pairs, known: Pairs) -> None:
    print_row(name, len(known), f"{len(found & known) / len(found):.3f}", f"{len(found & known) / len(known):.3f}")


def names(pairs: Iterable[tuple[str, str]]) -> Pairs:
    return {(name, "") for name, _ in pairs}


def main() -> None:
    print_row("Set", "Known", "Precision", "Recall")
    labelled = {row["name"]: row["notes"] for row in read_rows(SHARED / "eval/pocket/people.jsonl")}
    with serving("pocket", deep=False) as server:
        # Only its most named people have labels. One may be listed by a full name.
        found = {(name if name in labelled else name.split()[0], id) for name, id in found_pairs(server)}
    found = {(name, id) for name, id in found if name in labelled}
    known = {(name, notestore.identifier(id)) for name, ids in labelled.items() for id in ids}
    print_scores("pocket, pairs", found, known)
    print_scores("pocket, names", names(found), names(known))
    print("Missed:", sorted(name for name, _ in names(known) - names(found)))

    notes = notestore.read_notes(SHARED / "eval/locomo/notes.jsonl.gz")
    speakers = {name for note in notes for name in re.findall(r"^(\w+): ", note["text"], re.MULTILINE)}
    known = {
        (name, notestore.identifier(note["id"])) for note in notes for name in speakers if f"{name}: " in note["text"]
    }
    with serving("locomo", deep=False) as server:
        found = found_pairs(server)
    print_scores("locomo, pairs", found, known)
    print_scores("locomo, names", names(found), names(known))
    print("People who are no speakers:", ", ".join(sorted({name for name, _ in found} - speakers)))

    rows = [line.split("\t") for line in own_lines("people.tsv")]
    folder = empty_folder("people")
    notestore.build(folder, [{"id": text, "title": "Note", "text": text} for _, text in rows]).db.close()
    known = {(name, notestore.identifier(text)) for people, text in rows for name in people.split(", ") if name}
    with program(folder).mcp() as server:
        found = found_pairs(server)
    print_scores("people.tsv, pairs", found, known)
    print_scores("people.tsv, names", names(found), names(known))
    print("Missed:", sorted(name for name, _ in known - found), "Wrong:", sorted(name for name, _ in found - known))


if __name__ == "__main__":
    main()
