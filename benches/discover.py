"""Time and memory of the connections, on `til` and on ten copies of it, and how well they match its folders."""

import random
import shutil
from collections import Counter
from collections.abc import Iterator
from functools import partial
from statistics import mean, median

import notestore
from common import command, empty_folder, internal, milliseconds, peak_megabytes, print_row, program, seconds, til_notes

SUBJECTS = {"git", "vim", "postgres", "react", "tmux", "elixir"}


def measure(copies: int) -> Iterator[tuple[str, str]]:
    notes, folder = til_notes(), empty_folder(f"discover-{copies}")
    notestore.build(folder, notes).db.close()
    command(folder, "index")
    if copies > 1:
        for file in folder.glob("NoteStore.sqlite*"):
            file.unlink()
        notestore.build(folder, notes, copies).db.close()
        internal("complete", folder)
        command(folder, "index")

    more_memory = 0.0
    for tool, results in (
        ("bridge-notes", "bridges"),
        ("list-topics", "topics"),
        ("list-entities", "entities"),
        ("feed", "items"),
    ):
        for cache in folder.glob("data/indexes/*/cache"):
            shutil.rmtree(cache)
        with program(folder).mcp() as server:
            server.call("search-notes", query="how do I undo a commit?")
            before = peak_megabytes(server.process.pid)
            yield f"`{tool}` from cold", milliseconds(seconds(partial(server.call, tool)))
            assert server.call(tool)[results]
            yield f"`{tool}` again", milliseconds(median(seconds(partial(server.call, tool)) for _ in range(9)))
            more_memory = max(more_memory, peak_megabytes(server.process.pid) - before)
    with program(folder).mcp() as server:
        ids = [notestore.identifier(note["id"]) for note in random.Random(1).sample(notes, 100)]
        times = [seconds(partial(server.call, "related-notes", id=id)) for id in ids]
    yield "`related-notes`, median", milliseconds(median(times))
    yield "Peak memory above that of a search", f"{more_memory:.0f} MB"


def agreement_with_hidden_folders() -> None:
    notes, folder = [note for note in til_notes() if note["folder"] in SUBJECTS], empty_folder("subjects")
    subject = {notestore.identifier(note["id"]): note["folder"] for note in notes}
    notestore.build(folder, [{**note, "folder": ""} for note in notes]).db.close()
    command(folder, "index")
    with program(folder).mcp() as server:
        topics = server.call("list-topics", k=8, limit=500)["topics"]
        related = {id: server.call("related-notes", id=id, limit=5)["results"] for id in subject}
    counts = [Counter(subject[id] for id in topic["noteIds"]) for topic in topics]
    assert sum(count.total() for count in counts) == len(notes)
    print_row("Purity of eight topics", f"{sum(max(count.values()) for count in counts) / len(notes):.3f}")
    shares = [
        sum(subject[hit["id"]] == subject[id] for hit in hits) / len(hits) for id, hits in related.items() if hits
    ]
    print_row("Related notes in the same folder", f"{mean(shares):.3f}")


if __name__ == "__main__":
    for (name, small), (_, large) in zip(list(measure(1)), measure(10), strict=True):
        print_row(name, small, large)
    agreement_with_hidden_folders()
