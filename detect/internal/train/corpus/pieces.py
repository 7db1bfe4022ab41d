"""Choose the word pieces, and write pieces.npy: what three pretrained models know of each.

sluice folds letter case before it looks a piece up. The vectors of both spellings lie side by side here, so that a
network can still learn that "anna" is mostly written "Anna". Each network learns its own projection of these.

usage: pieces.py WORK
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import regex
import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

XLMR, BERT = "FacebookAI/xlm-roberta-base", "google-bert/bert-base-multilingual-cased"
# This one was trained to give a word and its translations the same vector.
ALIGNED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORD = regex.compile(r"(?:##)?(?:\p{Latin}+|\p{Cyrillic}+|[ء-ي]+|[\u0900-\u093b\u093d-\u0963]+)")
CHARACTERS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]+")
OTHER_CYRILLIC = regex.compile("[^#а-яіїєґa-z\u00c0-\u1eff]|[\u0460-\u048f\u0492-\u052f]|[ђјљњћџўѓќѕ]")


def scores() -> dict[str, float]:
    """XLM-R's pieces with their log probabilities, spelled like BERT's: "##" marks one from inside a word."""
    vocabulary = json.loads(Path(hf_hub_download(XLMR, "tokenizer.json")).read_text())["model"]["vocab"]
    return {piece[1:] if piece[0] == "▁" else "##" + piece: score for piece, score in vocabulary}


def choose() -> list[str]:
    """The pieces in the scripts of the languages covered, the most frequent first."""
    chosen: dict[str, None] = {}
    # BERT learnt from Wikipedia, so it knows more names, and more rare characters.
    more = [p for p in Path(hf_hub_download(BERT, "vocab.txt")).read_text().split("\n") if not p.islower()]
    for piece in [*scores(), *more]:
        folded = piece.replace("İ", "i").lower()
        if CHARACTERS.fullmatch(bare := folded.removeprefix("##")):
            chosen[bare] = None
        elif WORD.fullmatch(folded) and len(bare) <= 14 and not OTHER_CYRILLIC.search(folded):
            chosen[folded] = None
    return list(chosen)


def principal(vectors: torch.Tensor, size: int) -> torch.Tensor:
    vectors = vectors - vectors.mean(0)
    _, axes = torch.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ axes[:, -size:]
    return reduced / reduced.std(0).sqrt() / reduced.std().sqrt()  # half whitened


def embedded(model: str, weights: str, pieces: list[str]) -> list[torch.Tensor]:
    """The model's input vectors for the pieces in lower case and with a capital. One that it lacks is spelled out."""
    with safe_open(hf_hub_download(model, "model.safetensors"), "pt") as file:
        table = principal(file.get_tensor(weights), 112)
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))

    def ids(piece: str) -> list[int]:
        bare = piece.removeprefix("##")
        inside = bare != piece or CHARACTERS.fullmatch(bare)
        own = tokenizer.token_to_id(bare if model == XLMR else piece) if inside else None
        return [own] if own else list(tokenizer.encode(bare, add_special_tokens=False).ids) or [0]

    columns = []
    for spelled in ([ids(p) for p in pieces], [ids(p.capitalize()) for p in pieces]):
        lengths = torch.tensor([len(s) for s in spelled])
        flat = torch.tensor([i for s in spelled for i in s])
        columns += [
            torch.embedding_bag(table, flat, lengths.cumsum(0) - lengths, mode=1)[0],
            (lengths == 1)[:, None] * 3.0,
        ]
    return columns


@torch.inference_mode()
def meanings(pieces: list[str]) -> torch.Tensor:
    tokenizer: Any = AutoTokenizer.from_pretrained(ALIGNED)
    model = AutoModel.from_pretrained(ALIGNED, dtype=torch.bfloat16).eval()
    encoded = tokenizer([p.removeprefix("##") for p in pieces]).input_ids
    vectors, lengths = torch.zeros(len(pieces), model.config.hidden_size), torch.tensor([len(e) for e in encoded])
    for length in lengths.unique():
        for batch in (lengths == length).nonzero()[:, 0].split(512):
            vectors[batch] = model(torch.tensor([encoded[i] for i in batch])).last_hidden_state.mean(1).float()
    return principal(torch.nn.functional.normalize(vectors), 122)


def main() -> None:
    work, pieces, score = Path(sys.argv[1]), choose(), scores()
    (work / "pieces.txt").write_text("\n".join(pieces))
    likelihood = torch.tensor([[score.get(p, -16) + 14, score.get(p.capitalize(), -16) + 14] for p in pieces])
    vectors = torch.cat(
        [
            *embedded(XLMR, "roberta.embeddings.word_embeddings.weight", pieces),
            *embedded(BERT, "bert.embeddings.word_embeddings.weight", pieces),
            likelihood,
            meanings(pieces),
        ],
        dim=1,
    )
    np.save(work / "pieces.npy", vectors.half().numpy())


if __name__ == "__main__":
    main()
