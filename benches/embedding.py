"""Our embedder, and a whole first index, beside ONNX Runtime (f32) on the same chunks."""

import os
import shutil
from functools import partial
from statistics import median
from typing import Any

import notestore
import numpy as np
import onnxruntime
from common import command, empty_folder, internal, print_row, seconds, til_notes
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

ROUNDS = 3


class Peer:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = os.cpu_count()
        model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
        self.session = onnxruntime.InferenceSession(model, options)
        self.tokenizer = Tokenizer.from_file(hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(256)

    def embed(self, texts: list[str], batch_size: int) -> list[NDArray[Any]]:
        """Sorted by length, so that it pads as little as possible."""
        rows = sorted((encoding.ids for encoding in self.tokenizer.encode_batch(texts)), key=len)
        vectors: list[NDArray[Any]] = []
        for start in range(0, len(rows), batch_size):
            batch = rows[start : start + batch_size]
            ids = np.array([row + [0] * (len(batch[-1]) - len(row)) for row in batch])
            mask = (ids != 0).astype(np.int64)
            hidden = self.session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
            sums = np.einsum("btd,bt->bd", hidden, mask.astype(np.float32))
            vectors.extend(sums / np.linalg.norm(sums, axis=1, keepdims=True))
        return vectors


def main() -> None:
    folder = empty_folder("embedding")
    notestore.build(folder, til_notes()).db.close()
    chunks, peer = internal("chunks", folder), Peer()
    tokens = sum(len(encoding.ids) for encoding in peer.tokenizer.encode_batch(chunks))
    peer.embed(chunks[:32], 4)
    batch_size = min((1, 2, 4, 8, 16), key=lambda size: seconds(partial(peer.embed, chunks[::30], size)))
    print(f"{len(chunks)} chunks, {tokens} tokens. ONNX Runtime {onnxruntime.__version__}, batches of {batch_size}.")

    runs: dict[str, list[float]] = {"ONNX Runtime": [], "Our embedder": [], "A whole first index": []}
    for _ in range(ROUNDS):
        runs["ONNX Runtime"].append(seconds(partial(peer.embed, chunks, batch_size)))
        ours = internal("embed", folder)
        assert np.dot(ours["first"], peer.embed(chunks[:1], 1)[0]) >= 0.999
        runs["Our embedder"].append(ours["seconds"])
        shutil.rmtree(folder / "data")
        runs["A whole first index"].append(seconds(partial(command, folder, "index")))
        print({name: round(times[-1], 1) for name, times in runs.items()}, flush=True)
    for name, times in runs.items():
        ratio = median(times) / median(runs["ONNX Runtime"])
        print_row(name, f"{median(times):.1f} s", f"{tokens / median(times):,.0f} tokens/s", f"{ratio:.2f}")


if __name__ == "__main__":
    main()
