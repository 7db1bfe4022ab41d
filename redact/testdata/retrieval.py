"""Measures retrieval by name over original, marked and stand-in text: retrieval.py SLUICE_BINARY [SEED ...].

Each seed makes its own people and key. It needs faker, huggingface_hub, onnxruntime and tokenizers 0.22.
A real embedding model plays the provider, so every text takes the way through sluice that a search app's would.
"""

import json
import random
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
from faker import Faker
from huggingface_hub import hf_hub_download
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
PEOPLE, BATCH, TOP = 300, 64, 5
SEEDS = [11, 12, 13, 14, 15]
LOCALES = ["en_US", "en_GB", "en_IN", "de_DE", "es_ES", "fr_FR", "it_IT", "en_NG"]
DOCUMENTS = [
    "{name} reported that the {thing} arrived damaged and asked for a replacement.",
    "Call summary: {name} wants to cancel the order for the {thing}. We offered a discount.",
    "The refund for the {thing} was approved on Monday. Please let {name} know.",
    "Hello, this is {name}. My {thing} stopped working after the last update.",
    "Meeting notes: {name} will take over the supplier contract for the {thing} next quarter.",
]
THINGS = ["printer", "standing desk", "router", "espresso machine", "monitor", "bicycle", "headset", "dishwasher"]
QUERIES = {
    "full name": "What happened with {given} {family}?",
    "family name": "What did Mr. or Ms. {family} ask for?",
    "no title": "What did {family} ask for?",
    "lower case": "tickets from {given} {family}",
    "lower family": "{family} ticket",
}

tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
tokenizer.enable_padding()
model = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))


class Provider(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        tokens = tokenizer.encode_batch(texts)
        ids, mask = np.array([t.ids for t in tokens]), np.array([t.attention_mask for t in tokens])
        states = model.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        sums = (states * mask[..., None]).sum(1)
        body = json.dumps({"data": [{"embedding": (v / np.linalg.norm(v)).tolist()} for v in sums]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def embed(url: str, texts: list[str]) -> np.ndarray:
    vectors = []
    for at in range(0, len(texts), BATCH):
        body = json.dumps({"model": "openai/embedder", "input": texts[at : at + BATCH]}).encode()
        request = urllib.request.Request(url + "/embeddings", body, {"Content-Type": "application/json"})
        with urllib.request.urlopen(request) as answer:
            vectors += [row["embedding"] for row in json.load(answer)["data"]]
    return np.array(vectors)


def invent_people(seed: int) -> list[tuple[str, str]]:
    Faker.seed(seed)
    fake, people = Faker(LOCALES), {}
    while len(people) < PEOPLE:
        local = fake[random.choice(LOCALES)]
        people[local.last_name()] = local.first_name()
    return [(given, family) for family, given in people.items()]


def measure(url: str, people: list[tuple[str, str]], documents: list[str]) -> np.ndarray:
    """For each kind of query, how often the person's document is the first hit, and among the first TOP."""
    index, scores = embed(url, documents), []
    for kind, query in QUERIES.items():
        texts = [query.format(given=given, family=family) for given, family in people]
        queries = embed(url, [t.lower() for t in texts] if kind.startswith("lower") else texts)
        right = np.argsort(-queries @ index.T)[:, :TOP] == np.arange(len(people))[:, None]
        scores.append([right[:, 0].mean(), right.any(1).mean()])
    return np.array(scores)


def show(label: str, scores: np.ndarray) -> None:
    for kind, (first, top) in zip(QUERIES, scores, strict=True):
        print(f"{label:9} {kind:12} first {first:.1%}, top {TOP} {top:.1%}")


@contextmanager
def sluice(provider: str, style: str, key: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    settings = {"LISTEN": address, "ADMIN__LISTEN": "127.0.0.1:0", "PROVIDERS__OPENAI__BASE_URL": provider}
    settings |= {"REDACT__STYLE": style, "REDACT__KEY": key, "PRIVACY__PRIVATE": "withhold"}
    environment = {"SLUICE_" + name: value for name, value in settings.items()}
    with subprocess.Popen([sys.argv[1], "serve"], env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            time.sleep(2)
            yield f"http://{address}/v1"
        finally:
            process.terminate()


def main() -> None:
    provider = HTTPServer(("127.0.0.1", 0), Provider)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    direct = f"http://127.0.0.1:{provider.server_port}/v1"
    runs: dict[str, list[np.ndarray]] = {"original": [], "marker": [], "natural": []}
    for seed in map(int, sys.argv[2:] or SEEDS):
        random.seed(seed)
        people = invent_people(seed)
        documents = [random.choice(DOCUMENTS).format(name=" ".join(p), thing=random.choice(THINGS)) for p in people]
        runs["original"].append(measure(direct, people, documents))
        for style in ("marker", "natural"):
            with sluice(direct, style, f"key {seed}") as url:
                runs[style].append(measure(url, people, documents))
    for label, scores in runs.items():
        show(label, np.mean(scores, axis=0))


if __name__ == "__main__":
    main()
