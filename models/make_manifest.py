#!/usr/bin/env python3
"""Write the manifest of a BERT sentence model to standard output.

    make_manifest.py NAME REPOSITORY REVISION MAX_TOKENS [SCRIPT...]

The reference vectors come from the NumPy forward pass below, in float64, which shares no code with
the product. Needs numpy, scipy, tokenizers<1, safetensors and huggingface_hub.
The thresholds are those of the default model: calibrate them with `make relevance`.
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer

Array = NDArray[Any]

SENTENCES = [
    "When is the dentist?",
    "We agreed to raise the monthly price to 12 euros, but only for customers who join after March.",
    "Übermorgen fahren wir nach Köln. 明天下午三点开会。 INV-2024-0042",
]


def embed(weights: dict[str, Array], config: dict[str, Any], ids: list[int]) -> Array:
    def linear(x: Array, name: str) -> Array:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x: Array, name: str) -> Array:
        spread = np.sqrt(x.var(-1, keepdims=True) + config["layer_norm_eps"])
        return (x - x.mean(-1, keepdims=True)) / spread * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    x = weights["embeddings.word_embeddings.weight"][ids].astype(np.float64)
    x += weights["embeddings.position_embeddings.weight"][: len(ids)]
    x = norm(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        q, k, v = (
            linear(x, f"{layer}.attention.self.{part}").reshape(len(ids), config["num_attention_heads"], -1)
            for part in ("query", "key", "value")
        )
        attention = softmax(np.einsum("ihd,jhd->hij", q, k) / np.sqrt(q.shape[-1]), axis=-1)
        context = np.einsum("hij,jhd->ihd", attention, v).reshape(len(ids), -1)
        x = norm(x + linear(context, f"{layer}.attention.output.dense"), f"{layer}.attention.output.LayerNorm")
        wide = linear(x, f"{layer}.intermediate.dense")
        wide = wide * (1 + erf(wide / np.sqrt(2))) / 2
        x = norm(x + linear(wide, f"{layer}.output.dense"), f"{layer}.output.LayerNorm")
    return x.mean(0) / np.linalg.norm(x.mean(0))


def main(name: str, repository: str, revision: str, max_tokens: str, *scripts: str) -> None:
    names = ("config.json", "tokenizer.json", "model.safetensors")
    paths = {file: Path(hf_hub_download(repository, file, revision=revision)) for file in names}
    config = json.loads(paths["config.json"].read_text())
    tokenizer = Tokenizer.from_file(str(paths["tokenizer.json"]))
    tokenizer.no_padding()
    weights = load_file(paths["model.safetensors"])

    def described(file: str) -> str:
        content = paths[file].read_bytes()
        return f'{{ name = "{file}", bytes = {len(content)}, sha256 = "{hashlib.sha256(content).hexdigest()}" }}'

    print(f"""# Written by make_manifest.py, but for the thresholds.
name = "{name}"
repository = "{repository}"
revision = "{revision}"
pooling = "mean"
max_tokens = {max_tokens}
scripts = {json.dumps(scripts)}
dimensions = {config["hidden_size"]}
layers = {config["num_hidden_layers"]}
heads = {config["num_attention_heads"]}
norm_epsilon = {config["layer_norm_eps"]}
tokenizer = {described("tokenizer.json")}
weights = {described("model.safetensors")}

[thresholds]
list_weight = 0.65
cosine_weight = 0.6
convincing_evidence = 0.42
convincing_cosine = 0.5""")
    for text in SENTENCES:
        vector = embed(weights, config, tokenizer.encode(text).ids)
        print(f'\n[[references]]\ntext = "{text}"\nvector = {np.round(vector, 5).tolist()}')


if __name__ == "__main__":
    main(*sys.argv[1:])
