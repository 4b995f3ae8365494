"""The time and memory of a default search, with all models. PEER may name another build to run beside it."""

import os
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import notestore
import sets
from client import Mcp, Program
from common import (
    BINARY,
    WORK,
    command,
    empty_folder,
    internal,
    milliseconds,
    peak_megabytes,
    print_row,
    program,
    seconds,
)
from sets import Question


def race(runners: dict[str, tuple[list[str], list[Question]]]) -> None:
    """The servers take turns with each question. Each is new, since logits are cached."""
    servers = {name: Mcp([*start, "mcp"]) for name, (start, _) in runners.items()}
    times: dict[str, list[float]] = {name: [] for name in runners}
    for server in servers.values():
        server.call("search-notes", query="load every model")
    for turn in zip(*(asked for _, asked in runners.values()), strict=True):
        for (name, server), question in zip(servers.items(), turn, strict=True):
            times[name].append(seconds(partial(sets.answers, server, [question])))
    for name, server in servers.items():
        with server:
            spread = map(milliseconds, (median(times[name]), quantiles(times[name], n=20)[-1]))
            print_row(name, *spread, f"{peak_megabytes(server.process.pid):.0f} MB")


def of_set(name: str) -> None:
    asked = sets.questions(name)
    alone, ours = sets.without_wordings(asked), [str(BINARY), *sets.indexed(name)]
    runners = {
        f"{name}, three wordings": (ours, asked),
        f"{name}, no wordings": (ours, alone),
        f"{name}, no wordings, `deep = false`": ([str(BINARY), *sets.indexed(name, deep=False)], alone),
    }
    if "PEER" in os.environ:
        folder = WORK / "english" / name
        peer = Program(Path(os.environ["PEER"]), folder / "NoteStore.sqlite", folder / "peer")
        peer.index()
        runners[f"{name}, the peer"] = (peer.command, alone)
    race(runners)


def of_large_library(copies: int) -> None:
    """Its vectors are generated. They make no search sure, so each takes as long as the hardest."""
    folder = empty_folder("search")
    notestore.build(folder, sets.notes("til"), copies).db.close()
    internal("complete", folder)
    internal("complete-deep", folder)
    notes = command(folder, "index", "--deep", "true")["notes"]
    race({f"{notes:,} notes, three wordings": ([*program(folder).command, "--deep", "true"], sets.questions("til"))})


if __name__ == "__main__":
    print_row("Search", "Median", "95th percentile", "Peak memory")
    of_set("pocket")
    of_large_library(1)
    of_large_library(11)
