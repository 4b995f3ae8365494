"""Latency, freshness, memory and size, on the `til` library and on ten copies of it. Memory needs Linux."""

import itertools
import random
import time
from collections.abc import Iterator
from functools import partial
from statistics import median, quantiles

import notestore
from client import Mcp
from common import (
    command,
    empty_folder,
    internal,
    milliseconds,
    peak_in,
    peak_megabytes,
    print_row,
    program,
    seconds,
    til_notes,
)

INDEXING_SECONDS = 10


def memory_of(server: Mcp) -> str:
    return f"{peak_megabytes(server.process.pid):.0f} MB"


def edit_until_found(store: notestore.Store, server: Mcp, number: int) -> float:
    """Waits on index-health, which starts no sync, so this times the server's own noticing."""
    store.add(f"edit {number}", f"Edit {number}", f"zyzzyva{number}x")
    store.commit()
    started = time.perf_counter()
    while server.call("index-health")["pending"]["total"]:
        time.sleep(0.05)
    assert server.call("search-notes", query=f"zyzzyva{number}x", mode="keyword")["results"]
    return time.perf_counter() - started


def measure(copies: int) -> Iterator[tuple[str, str]]:
    notes, folder = til_notes(), empty_folder(f"speed-{copies}")
    store = notestore.build(folder, notes, copies)
    queries = [f"how do I {note['title'].lower()}?" for note in random.Random(1).sample(notes, 200)]
    yield "Read and decode every note", milliseconds(median(internal("decode", folder)["seconds"] for _ in range(3)))

    started = time.perf_counter()
    with program(folder).mcp() as server:
        yield "MCP handshake", milliseconds(time.perf_counter() - started)
        assert server.call("search-notes", query=queries[0])["results"]
        yield "First start to keyword results", milliseconds(time.perf_counter() - started)
        times, started = [], time.perf_counter()
        for query in itertools.takewhile(lambda _: time.perf_counter() - started < INDEXING_SECONDS, queries):
            times.append(seconds(partial(server.call, "search-notes", query=query, rerank=False)))
            time.sleep(0.05)
        assert server.call("index-health")["state"] == "embedding"
        yield "Hybrid search while indexing, 95th percentile", milliseconds(quantiles(times, n=20)[-1])
        edits = [edit_until_found(store, server, number) for number in range(3)]
        yield "A saved edit to being found, during a first index", milliseconds(max(edits))
        yield "Peak memory, first start", memory_of(server)

    internal("complete", folder)
    command(folder, "index")
    with program(folder).mcp() as server:
        search = partial(server.call, "search-notes", rerank=False)
        for name, filters in (("`rerank: false`, median", {}), ("The same with a filter", {"folder": "git"})):
            times = [seconds(partial(search, query=query, **filters)) for query in queries]
            yield name, milliseconds(median(times))
        syncs = [seconds(partial(server.call, "index-notes")) for _ in range(9)]
        yield "A sync with nothing to do", milliseconds(median(syncs))
        yield "A saved edit to being found", milliseconds(max(edit_until_found(store, server, n) for n in range(3, 6)))
        server.call("index-notes")
        yield "Peak memory, all vectors loaded, serving and indexing", memory_of(server)
    whole = [seconds(partial(command, folder, "search", "--fast", query)) for query in queries[:7]]
    yield "`applenotes search --fast`, whole process", milliseconds(median(whole))
    yield "Export to Markdown", milliseconds(seconds(partial(command, folder, "export", str(folder / "export"))))


def first_index() -> None:
    """From a server's first start until every note is embedded, without the reranker."""
    folder = empty_folder("first")
    notestore.build(folder, til_notes(), 1)
    (folder / "config.toml").write_text("rerank = false")
    started = time.perf_counter()
    with program(folder).mcp("--config", str(folder / "config.toml")) as server:
        while server.call("index-notes")["state"] != "ready":
            server.call("search-notes", query="how do I undo a commit?")
        took = f"{time.perf_counter() - started:.0f} s"
        print_row(
            "A whole first index of 1,871 notes, without the reranker: time, peak memory", took, memory_of(server)
        )


def many_vectors() -> None:
    folder = empty_folder("vectors")
    internal("fill", folder)
    for budget in (512, 256, 0):
        (folder / "config.toml").write_text(f"vector_memory_mb = {budget}")
        scan = internal("scan", folder, str(folder / "config.toml"))
        figures = milliseconds(scan["load"]), milliseconds(median(scan["scans"])), f"{peak_in(scan['status']):.0f} MB"
        print_row(f"{scan['vectors']:,} vectors, budget {budget} MB: load, scan, peak memory", *figures)


def many_edits() -> None:
    notes, folder, choose = til_notes()[:200], empty_folder("edits"), random.Random(2)
    store = notestore.Store(folder)
    rows = [store.add(note["id"], note["title"], note["text"]) for note in notes]
    store.commit()
    with program(folder).mcp() as server:
        server.call("index-notes")
        fresh, largest = server.call("index-health")["indexBytes"], 0
        for edit in range(1000):
            at = choose.randrange(len(notes))
            store.rewrite(rows[at], notes[at]["title"], f"{notes[at]['text']}\n\nEdit {edit}")
            store.commit()
            server.call("index-notes")
            largest = max(largest, server.call("index-health")["indexBytes"])
    print_row("Largest size during 1,000 single edits of 200 notes, against a fresh build", f"{largest / fresh:.2f}")


if __name__ == "__main__":
    for (name, small), (_, large) in zip(list(measure(1)), measure(10), strict=True):
        print_row(name, small, large)
    first_index()
    many_vectors()
    many_edits()
