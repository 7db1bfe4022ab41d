"""Measures retrieval by name over original, marked and stand-in text: retrieval.py SLUICE_BINARY.

It needs faker, torch and transformers. A real embedding model plays the provider, so every text takes the way
through sluice that a search app's would.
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

import torch
from faker import Faker
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PEOPLE, BATCH, TOP = 300, 64, 5
KEYS = ["first key", "second key", "third key"]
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
    "lower case": "tickets from {given} {family}",
}

tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)


class Provider(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        tokens = tokenizer(texts, padding=True, return_tensors="pt")
        with torch.no_grad():
            sums = (model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1)
        body = json.dumps({"data": [{"embedding": v} for v in torch.nn.functional.normalize(sums).tolist()]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def embed(url: str, texts: list[str]) -> torch.Tensor:
    vectors = []
    for at in range(0, len(texts), BATCH):
        body = json.dumps({"model": "openai/embedder", "input": texts[at : at + BATCH]}).encode()
        request = urllib.request.Request(url + "/embeddings", body, {"Content-Type": "application/json"})
        with urllib.request.urlopen(request) as answer:
            vectors += [row["embedding"] for row in json.load(answer)["data"]]
    return torch.tensor(vectors)


def invent_people() -> list[tuple[str, str]]:
    Faker.seed(1)
    fake, people = Faker(LOCALES), {}
    while len(people) < PEOPLE:
        local = fake[random.choice(LOCALES)]
        people[local.last_name()] = local.first_name()
    return [(given, family) for family, given in people.items()]


def measure(url: str, people: list[tuple[str, str]], documents: list[str]) -> torch.Tensor:
    """For each kind of query, how often the person's document is the first hit, and among the first TOP."""
    index, scores = embed(url, documents), []
    for kind, query in QUERIES.items():
        texts = [query.format(given=given, family=family) for given, family in people]
        hits = (embed(url, [t.lower() for t in texts] if kind == "lower case" else texts) @ index.T).topk(TOP).indices
        right = hits == torch.arange(len(people))[:, None]
        scores.append([right[:, 0].float().mean(), right.any(1).float().mean()])
    return torch.tensor(scores)


def show(label: str, scores: torch.Tensor) -> None:
    for kind, (first, top) in zip(QUERIES, scores, strict=True):
        print(f"{label:9} {kind:12} first {first:.1%}, top {TOP} {top:.1%}")


@contextmanager
def sluice(provider: str, style: str, key: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    settings = {"LISTEN": address, "ADMIN__LISTEN": "127.0.0.1:0", "PROVIDERS__OPENAI__BASE_URL": provider}
    settings |= {"REDACT__STYLE": style, "REDACT__KEY": key}
    environment = {"SLUICE_" + name: value for name, value in settings.items()}
    with subprocess.Popen([sys.argv[1], "serve"], env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            time.sleep(2)
            yield f"http://{address}/v1"
        finally:
            process.terminate()


def main() -> None:
    random.seed(1)
    people = invent_people()
    documents = [random.choice(DOCUMENTS).format(name=" ".join(p), thing=random.choice(THINGS)) for p in people]
    provider = HTTPServer(("127.0.0.1", 0), Provider)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    direct = f"http://127.0.0.1:{provider.server_port}/v1"
    show("original", measure(direct, people, documents))
    for style in ("marker", "natural"):
        runs = []
        for key in KEYS:
            with sluice(direct, style, key) as url:
                runs.append(measure(url, people, documents))
        show(style, torch.stack(runs).mean(0))


if __name__ == "__main__":
    main()
