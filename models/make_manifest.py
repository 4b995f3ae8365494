#!/usr/bin/env python3
"""Write the manifest of a BERT or MPNet sentence model or cross-encoder to standard output.

    make_manifest.py NAME REPOSITORY REVISION MAX_TOKENS [SCRIPT...]

The reference values come from the NumPy forward pass below, in float64, which shares no code with
the product. Needs numpy, scipy, tokenizers<1, safetensors and huggingface_hub.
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
from tokenizers import Encoding, Tokenizer

Array = NDArray[Any]

SENTENCES = [
    "When is the dentist?",
    "We agreed to raise the monthly price to 12 euros, but only for customers who join after March.",
    "Übermorgen fahren wir nach Köln. 明天下午三点开会。 INV-2024-0042",
]
PAIRS = [("how much do we charge?", SENTENCES[1]), (SENTENCES[0], SENTENCES[2]), (SENTENCES[0], "Dentist: 4 May, 9:30")]
BERT_PARTS = ["self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"]
MPNET_PARTS = ["attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"]


class Bert:
    def __init__(self, weights: dict[str, Array], config: dict[str, Any]) -> None:
        self.weights = {name.removeprefix("bert."): tensor for name, tensor in weights.items()}
        self.config = config
        self.is_mpnet = config["model_type"] == "mpnet"

    def linear(self, x: Array, name: str) -> Array:
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def norm(self, x: Array, name: str) -> Array:
        spread = np.sqrt(x.var(-1, keepdims=True) + self.config["layer_norm_eps"])
        standardised = (x - x.mean(-1, keepdims=True)) / spread
        return standardised * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def distance_bias(self, length: int) -> Array:
        """For each head, query and key. Distances from 8 to 128 share eight buckets, on a logarithmic scale."""
        ahead = np.arange(length) - np.arange(length)[:, None]
        far = 8 + np.floor(2 * np.log2(np.maximum(abs(ahead), 1) / 8)).astype(int)
        buckets = np.where(abs(ahead) < 8, abs(ahead), np.minimum(far, 15)) + 16 * (ahead > 0)
        return self.weights["encoder.relative_attention_bias.weight"][buckets].transpose(2, 0, 1)

    def layer(self, x: Array, name: str) -> Array:
        *inputs, output, norm = (f"{name}.attention.{part}" for part in (MPNET_PARTS if self.is_mpnet else BERT_PARTS))
        q, k, v = (self.linear(x, part).reshape(len(x), self.config["num_attention_heads"], -1) for part in inputs)
        scores = np.einsum("ihd,jhd->hij", q, k) / np.sqrt(q.shape[-1])
        attention = softmax(scores + self.distance_bias(len(x)) if self.is_mpnet else scores, axis=-1)
        context = np.einsum("hij,jhd->ihd", attention, v).reshape(len(x), -1)
        x = self.norm(x + self.linear(context, output), norm)
        wide = self.linear(x, f"{name}.intermediate.dense")
        wide = wide * (1 + erf(wide / np.sqrt(2))) / 2
        return self.norm(x + self.linear(wide, f"{name}.output.dense"), f"{name}.output.LayerNorm")

    def forward(self, tokens: Encoding) -> Array:
        x = self.weights["embeddings.word_embeddings.weight"][tokens.ids].astype(np.float64)
        if self.is_mpnet:
            x += self.weights["embeddings.position_embeddings.weight"][2 : 2 + len(x)]
        else:
            x += self.weights["embeddings.position_embeddings.weight"][: len(x)]
            x += self.weights["embeddings.token_type_embeddings.weight"][tokens.type_ids]
        x = self.norm(x, "embeddings.LayerNorm")
        for number in range(self.config["num_hidden_layers"]):
            x = self.layer(x, f"encoder.layer.{number}")
        return x

    def vector(self, tokens: Encoding) -> Array:
        mean = self.forward(tokens).mean(0)
        return mean / np.linalg.norm(mean)

    def logit(self, tokens: Encoding) -> float:
        return float(self.linear(np.tanh(self.linear(self.forward(tokens)[0], "pooler.dense")), "classifier")[0])


def main(name: str, repository: str, revision: str, max_tokens: str, *scripts: str) -> None:
    names = ("config.json", "tokenizer.json", "model.safetensors")
    paths = {file: Path(hf_hub_download(repository, file, revision=revision)) for file in names}
    config = json.loads(paths["config.json"].read_text())
    tokenizer = Tokenizer.from_file(str(paths["tokenizer.json"]))
    tokenizer.no_padding()
    weights = load_file(paths["model.safetensors"])
    bert, is_reranker = Bert(weights, config), "classifier.weight" in weights

    def described(file: str) -> str:
        content = paths[file].read_bytes()
        return f'{{ name = "{file}", bytes = {len(content)}, sha256 = "{hashlib.sha256(content).hexdigest()}" }}'

    print(f"""# Written by make_manifest.py.
name = "{name}"
repository = "{repository}"
revision = "{revision}"
architecture = "{config["model_type"]}"
pooling = "{"first" if is_reranker else "mean"}"
prefix = "{"bert." if "bert.embeddings.LayerNorm.weight" in weights else ""}"
max_tokens = {max_tokens}
scripts = {json.dumps(scripts)}
dimensions = {config["hidden_size"]}
layers = {config["num_hidden_layers"]}
heads = {config["num_attention_heads"]}
norm_epsilon = {config["layer_norm_eps"]}
tokenizer = {described("tokenizer.json")}
weights = {described("model.safetensors")}""")
    if is_reranker:
        for query, passage in PAIRS:
            logit = bert.logit(tokenizer.encode(query, passage))
            print(f'\n[[reference_pairs]]\nquery = "{query}"\npassage = "{passage}"\nlogit = {logit:.4f}')
    else:
        for text in SENTENCES:
            vector = bert.vector(tokenizer.encode(text))
            print(f'\n[[references]]\ntext = "{text}"\nvector = {np.round(vector, 5).tolist()}')


if __name__ == "__main__":
    main(*sys.argv[1:])
