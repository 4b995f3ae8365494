"""Our reranker beside ONNX Runtime (f32) on the same inputs.

The peer runs all-MiniLM-L6-v2, whose graph is the reranker's less its last two small layers.
"""

from functools import partial
from statistics import median

import notestore
from common import empty_folder, internal, milliseconds, print_row, seconds, til_notes
from embedding import ROUNDS, Peer


def main() -> None:
    folder, peer = empty_folder("reranking"), Peer()
    notestore.build(folder, til_notes()).db.close()
    times: dict[str, list[float]] = {"Our reranker": []}
    for _ in range(ROUNDS):
        searches = internal("rerank", folder)
        times["Our reranker"] += [search["seconds"] for search in searches]
        for size in (1, 2, 8):
            runs = [seconds(partial(peer.embed, search["texts"], size)) for search in searches]
            times.setdefault(f"ONNX Runtime, batches of {size}", []).extend(runs)
    for name, runs in times.items():
        print_row(name, milliseconds(median(runs)))


if __name__ == "__main__":
    main()
