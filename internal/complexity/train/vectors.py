"""Writes a vector for each common word, so that what is learnt of a word holds for its synonyms and translations.

usage: vectors.py OUTPUT. Each line of OUTPUT is a word and its numbers, separated by spaces.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS, HEADS, KEPT, BATCH = 12, 12, 128, 256

Array = NDArray[np.float32]


def common_words(tokenizer_file: str) -> list[str]:
    pieces = [piece for piece, _ in json.loads(Path(tokenizer_file).read_bytes())["model"]["vocab"]]
    english = Path(hf_hub_download(ENGLISH, "vocab.txt")).read_text(encoding="utf-8").split()
    prompts = " ".join(p.read_text(encoding="utf-8") for p in Path(__file__).parent.glob("prompts/*.txt"))
    words = {w for w in english if re.fullmatch("[a-z]{2,}", w)}
    words |= set(re.findall(r"\b[a-zà-ÿа-я]{2,}\b", prompts.replace("\\n", " ").lower()))
    words |= {p[1:].lower() for p in pieces[:70000] if re.fullmatch("▁[a-zà-ÿа-я]{5,}", p.lower())}
    words |= {p.lstrip("▁") for p in pieces if re.fullmatch("▁?[一-鿿]{2}", p)}
    return sorted(words)


def encode(weights: dict[str, Array], ids: NDArray[np.int64]) -> Array:
    """BERT's forward pass with mean pooling, which spares the trainer a deep-learning framework."""

    def dense(x: Array, name: str) -> Array:
        return x @ weights[name + ".weight"].T + weights[name + ".bias"]

    def norm(x: Array, name: str) -> Array:
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[name + ".LayerNorm.weight"] + weights[name + ".LayerNorm.bias"]

    count, length = ids.shape
    x = weights["embeddings.word_embeddings.weight"][ids] + weights["embeddings.token_type_embeddings.weight"][0]
    x = norm(x + weights["embeddings.position_embeddings.weight"][:length], "embeddings").reshape(count * length, -1)
    for layer in range(LAYERS):
        at = f"encoder.layer.{layer}."
        q, k, v = (
            dense(x, at + "attention.self." + part).reshape(count, length, HEADS, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = q @ k.swapaxes(2, 3) / q.shape[-1] ** 0.5
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (scores / scores.sum(-1, keepdims=True) @ v).swapaxes(1, 2).reshape(x.shape)
        x = norm(x + dense(mixed, at + "attention.output.dense"), at + "attention.output")
        h = dense(x, at + "intermediate.dense")
        h *= 0.5 + 0.5 * np.tanh(h * (0.7978846 + 0.0356774 * h * h))
        x = norm(x + dense(h, at + "output.dense"), at + "output")
    return x.reshape(count, length, -1).mean(1)


def main() -> None:
    tokenizer_file = hf_hub_download(ENCODER, "tokenizer.json")
    tokenizer = Tokenizer.from_file(tokenizer_file)
    weights = load_file(hf_hub_download(ENCODER, "model.safetensors"))
    by_length = defaultdict(list)
    for word in common_words(tokenizer_file):
        ids = tokenizer.encode(word).ids
        by_length[len(ids)].append((word, ids))
    words: list[str] = []
    blocks = []
    for group in by_length.values():
        words += [word for word, _ in group]
        for start in range(0, len(group), BATCH):
            blocks.append(encode(weights, np.array([ids for _, ids in group[start : start + BATCH]])))
    vectors = np.concatenate(blocks)
    vectors -= vectors.mean(0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    # Half whitened: the first axes still weigh most, and do not drown the rest.
    vectors = vectors @ axes[:, -KEPT:] / variances[-KEPT:] ** 0.25
    vectors /= np.linalg.norm(vectors, axis=1).mean()
    with Path(sys.argv[1]).open("w", encoding="utf-8") as out:
        for word, vector in zip(words, vectors):
            print(word, *(f"{value:.3f}" for value in vector), file=out)


if __name__ == "__main__":
    main()
