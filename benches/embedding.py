"""Our embedder and a whole first index beside ONNX Runtime's int8, and how close each is to f32."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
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

ROUNDS = int(os.environ.get("ROUNDS", "3"))
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256


class Peer:
    """One text on each core, which pads nothing. Its int8 weights have a scale for each channel."""

    def __init__(self, file: str = "onnx/model_quantized.onnx") -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, file), options)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)
        self.pool = ThreadPoolExecutor(os.cpu_count())

    def embed_one(self, text: str) -> NDArray[Any]:
        ids = np.array([self.tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        total = self.session.run(None, inputs)[0][0].sum(0)
        return total / np.linalg.norm(total)

    def embed(self, texts: list[str]) -> NDArray[Any]:
        return np.array(list(self.pool.map(self.embed_one, texts)))


def main() -> None:
    folder = empty_folder("embedding")
    notestore.build(folder, til_notes()).db.close()
    chunks, peer = internal("chunks", folder), Peer()
    lengths = np.array([len(encoding.ids) for encoding in peer.tokenizer.encode_batch(chunks)])
    peer.embed(chunks[:32])
    print(f"{len(chunks)} chunks, {lengths.sum()} tokens. ONNX Runtime {onnxruntime.__version__}.")

    theirs: list[NDArray[Any]] = []
    runs: dict[str, list[float]] = {"ONNX Runtime": [], "Our embedder": [], "A whole first index": []}
    for _ in range(ROUNDS):
        runs["ONNX Runtime"].append(seconds(lambda: theirs.append(peer.embed(chunks))))
        ours = internal("embed", folder)
        runs["Our embedder"].append(ours["seconds"])
        shutil.rmtree(folder / "data")
        runs["A whole first index"].append(seconds(partial(command, folder, "index")))
        print({name: round(times[-1], 1) for name, times in runs.items()}, flush=True)
    for name, times in runs.items():
        ratio = median(times) / median(runs["ONNX Runtime"])
        print_row(name, f"{median(times):.1f} s", f"{lengths.sum() / median(times):,.0f} tokens/s", f"{ratio:.2f}")

    exact = Peer("onnx/model.onnx").embed(chunks)
    for name, vectors in (("ONNX Runtime", theirs[0]), ("Our embedder", np.array(ours["vectors"]))):
        # The peer cuts a longer text short, and we average its parts.
        cosines = (vectors * exact).sum(1)[lengths < MOST_TOKENS]
        print_row(f"{name}, cosine to f32: least, mean", f"{cosines.min():.4f}", f"{cosines.mean():.4f}")


if __name__ == "__main__":
    main()
