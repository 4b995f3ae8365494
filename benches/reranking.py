"""Our reranker beside ONNX Runtime (int8) on the same inputs.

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
    times: dict[str, list[float]] = {"Our reranker": [], "ONNX Runtime": []}
    for _ in range(ROUNDS):
        searches = internal("rerank", folder)
        times["Our reranker"] += [search["seconds"] for search in searches]
        times["ONNX Runtime"] += [seconds(partial(peer.embed, search["texts"])) for search in searches]
    for name, runs in times.items():
        print_row(name, milliseconds(median(runs)))


if __name__ == "__main__":
    main()
