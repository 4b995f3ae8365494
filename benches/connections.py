"""How still the map holds on the everyday libraries, and the first connections of each kind, to be judged."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import notestore
import sets
from common import command, empty_folder, print_row

NEW_NOTES = 10
ENTITIES, CARDS = 30, 10


def hide(folder: Path, notes: list[dict[str, Any]], is_hidden: bool) -> None:
    update = "UPDATE ZICCLOUDSYNCINGOBJECT SET ZMARKEDFORDELETION = ? WHERE ZIDENTIFIER = ?"
    with closing(sqlite3.connect(folder / "NoteStore.sqlite")) as store, store:
        store.executemany(update, [(is_hidden, notestore.identifier(note["id"])) for note in notes])


def fresh_map(folder: Path) -> tuple[set[str], set[tuple[str, float, float]]]:
    """From a command, since a server would give the last map while it makes the new one."""
    command(folder, "index")
    found = command(folder, "call", "list-topics", '{"map": true}')
    return {topic["label"] for topic in found["topics"]}, {(own["id"], own["x"], own["y"]) for own in found["points"]}


def stillness(name: str) -> None:
    """The newest notes arrive one by one."""
    folder = empty_folder(f"still-{name}")
    newest = sorted(sets.notes(name), key=lambda note: note["modified"])[-NEW_NOTES:]
    notestore.build(folder, sets.notes(name)).db.close()
    hide(folder, newest, True)
    renamed = topics = moved = 0
    labels, points = fresh_map(folder)
    for note in newest:
        hide(folder, [note], False)
        new_labels, new_points = fresh_map(folder)
        assert len(new_points) == len(points) + 1
        renamed, topics = renamed + len(labels - new_labels), topics + len(labels)
        moved += len(points - new_points)
        labels, points = new_labels, new_points
    print_row(name, f"{renamed} of {topics} labels changed", f"{moved} dots moved")


def to_judge(name: str) -> None:
    for cache in Path(sets.indexed(name, deep=False)[3]).glob("indexes/*/cache"):
        shutil.rmtree(cache)
    with sets.serving(name, deep=False) as server:
        entities = server.call("list-entities", limit=ENTITIES)["entities"]
        print(", ".join(f"{own['name']} ({own['type']})" for own in entities))
        for topic in server.call("list-topics")["topics"]:
            print_row(topic["label"], topic["count"], *topic["examples"])
        for item in server.call("feed", limit=CARDS)["items"]:
            print_row(item["title"], *(note["title"] for note in item["notes"][:5]))
        for bridge in server.call("bridge-notes", limit=CARDS)["bridges"]:
            print_row("Bridge", *(bridge[end]["title"] for end in "abc"))
        for note in sets.notes(name)[5::12]:
            related = server.call("related-notes", id=notestore.identifier(note["id"]), limit=1)["results"]
            print_row("Related", note["title"], *(own["title"] for own in related))


if __name__ == "__main__":
    for library in ("pocket", "campus"):
        stillness(library)
        to_judge(library)
