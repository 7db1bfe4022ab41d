"""Write sentences.jsonl: real sentences in many languages, with their names marked.

People have labelled only some languages. The lower half of multilingual BERT learns from those, and labels the rest.

usage: teacher.py DATA WORK
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sentences
import torch
from marks import END, PERSON, UNSURE, marked, parse
from sentences import Sentence
from transformers import AutoModelForTokenClassification, AutoTokenizer

MODEL, LAYERS = "google-bert/bert-base-multilingual-cased", 6
OUTSIDE, BEGIN, INSIDE, IGNORED = 0, 1, 2, -100
SURE, POSSIBLE = 0.7, 0.12  # between these probabilities a word is marked as unsure
# No labelled set is Korean, so the teacher takes a name's particles for part of it.
KOREAN_PARTICLES = re.compile(f"(?<=[가-힣]{{2}})(?:씨|님)?(?:에게서?|한테|처럼|[과와]의|[은는이가을를의와과도])?{END}")

tokenizer = AutoTokenizer.from_pretrained(MODEL)


def batches(texts: list[str], size: int) -> list[list[int]]:
    """Indexes of texts of about the same length, so that little padding is computed."""
    lengths = [len(ids) for ids in tokenizer(texts).input_ids]
    order = sorted(range(len(texts)), key=lengths.__getitem__)
    return [order[i : i + size] for i in range(0, len(order), size)]


def encode(texts: list[str]) -> tuple[Any, list[list[list[int]]]]:
    inputs = tokenizer(texts, padding=True, pad_to_multiple_of=4, return_offsets_mapping=True, return_tensors="pt")
    return inputs, inputs.pop("offset_mapping").tolist()


def tag(start: int, end: int, spans: list[tuple[int, int, str]]) -> int:
    if start == end:
        return IGNORED
    return next(
        (BEGIN if start <= first else INSIDE for first, last, _ in spans if start < last and first < end), OUTSIDE
    )


def lessons(labelled: list[Sentence]) -> list[str]:
    """No language may crowd out the others, and sentences with a name teach most."""
    chosen = []
    for language in sorted({language for language, _ in labelled}):
        for named, count in ((True, 900), (False, 400)):
            texts = [text for other, text in labelled if other == language and (PERSON in text) == named]
            chosen += random.sample(texts, min(count, len(texts)))
    return chosen


def train(texts: list[str]) -> Any:
    model = AutoModelForTokenClassification.from_pretrained(
        MODEL, num_labels=3, num_hidden_layers=LAYERS, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
    )
    # What the languages share lies in the lowest layers, and would be lost by training on a few of them.
    for part in (model.bert.embeddings, *model.bert.encoder.layer[:2]):
        part.requires_grad_(False)
    plain, spans = zip(*map(parse, texts), strict=True)
    steps = batches(list(plain), 32)
    random.shuffle(steps)
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1.2e-4, len(steps), pct_start=0.1)
    for step, batch in enumerate(steps):
        inputs, offsets = encode([plain[i] for i in batch])
        tags = [[tag(start, end, spans[i]) for start, end in places] for i, places in zip(batch, offsets, strict=True)]
        with torch.autocast("cpu", torch.bfloat16):
            loss = model(**inputs, labels=torch.tensor(tags)).loss
        loss.backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 50 == 0:
            print(f"teacher: step {step} of {len(steps)}, loss {loss.item():.3f}", flush=True)
    return model.eval().to(torch.bfloat16)


def mark(text: str, places: list[list[int]], probabilities: list[list[float]]) -> str:
    runs: list[tuple[int, int, list[float]]] = []
    for (start, end), p in zip(places, probabilities, strict=True):
        if start == end or 1 - p[OUTSIDE] < POSSIBLE:
            continue
        gap = text[runs[-1][1] : start] if runs else "none"
        if gap == "" or gap == " " and p[INSIDE] > p[BEGIN]:
            first, _, scores = runs.pop()
            runs.append((first, end, [*scores, 1 - p[OUTSIDE]]))
        else:
            runs.append((start, end, [1 - p[OUTSIDE]]))
    spans = [(start, end, PERSON if sum(scores) / len(scores) > SURE else UNSURE) for start, end, scores in runs]
    return KOREAN_PARTICLES.sub(lambda m: END + m[0][:-1], marked(text, spans))


@torch.inference_mode()
def label(model: Any, unlabelled: list[Sentence]) -> Iterator[Sentence]:
    for batch in batches([text for _, text in unlabelled], 32):
        inputs, offsets = encode([unlabelled[i][1] for i in batch])
        probabilities = model(**inputs).logits.float().softmax(-1).tolist()
        for i, places, p in zip(batch, offsets, probabilities, strict=True):
            yield unlabelled[i][0], mark(unlabelled[i][1], places, p)


def main() -> None:
    data, work = map(Path, sys.argv[1:])
    random.seed(1)
    torch.manual_seed(1)
    labelled = sentences.labelled(data)
    model = train(lessons(labelled))
    rows = [
        {"language": language, "text": text}
        for language, text in [*labelled, *label(model, sentences.unlabelled(data))]
    ]
    (work / "sentences.jsonl").write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


if __name__ == "__main__":
    main()
