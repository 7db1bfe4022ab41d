"""Train one of the three networks.

usage: fit.py gate|tagger|document WORK MODEL.bin [STEPS]
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import export
import model
import numpy as np
import torch
from data import UNSURE, Batch, Stretches, Tokens, cut
from layout import TABLE_SCALE, VALUE_SCALE, WEIGHT_SCALE
from torch import Tensor
from torch.nn import functional

PASSAGE = 160  # tokens, as in package document
# The first layer's weights are stored larger, to make up for the table's smaller scale.
WEIGHT_LIMIT = 32767 / WEIGHT_SCALE * TABLE_SCALE / VALUE_SCALE
random = np.random.default_rng(1)


def some(stretches: Stretches, count: int) -> Stretches:
    return stretches[random.integers(len(stretches), size=count)]


def optimise(net: model.Net, steps: int, rate: float, loss: Callable[[], Tensor]) -> None:
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, steps, pct_start=0.05, cycle_momentum=False)
    losses, started = [], time.monotonic()
    for step in range(1, steps + 1):
        optimizer.zero_grad()
        value = loss()
        value.backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        net.get_parameter("layers.0.linear.weight").data.clamp_(-WEIGHT_LIMIT, WEIGHT_LIMIT)
        losses.append(value.item())
        if step % 500 == 0:
            print(
                f"step {step} of {steps}: loss {np.mean(losses[-500:]):.4f}, {time.monotonic() - started:.0f} s",
                flush=True,
            )


class Hardest:
    """Draws from a large pool of harmless stretches, mostly those that the network has lately got wrong."""

    def __init__(self, pool: Stretches, suspicion: Callable[[Stretches], Tensor], every: int) -> None:
        self.pool, self.suspicion, self.every, self.hard, self.draws = pool, suspicion, every, pool, 0

    def draw(self, count: int) -> Stretches:
        self.draws += 1
        if self.draws % self.every == 0:
            with torch.no_grad():
                scores = torch.cat([self.suspicion(part) for part in np.array_split(self.pool, len(self.pool) // 128)])
            self.hard = self.pool[scores.topk(len(self.pool) // 25).indices.numpy()]
        return np.concatenate([some(self.hard, count), some(self.pool, count // 2)])


def worst(tokens: Tokens, stretches: Stretches, score: Callable[[Batch], Tensor], brief: bool = False) -> Tensor:
    """The highest score of an ordinary token in each stretch."""
    batch = tokens.batch(stretches, brief)
    return torch.zeros(len(stretches)).scatter_reduce(0, batch.owners, score(batch) * (batch.labels == 0), "amax")


def fit_tagger(net: model.Net, work: Path, steps: int) -> None:
    tokens = Tokens(work / "names.bin", work / "technical.bin")
    texts = cut(tokens.texts[0], 200)
    technical = Hardest(
        cut(tokens.texts[1], 48), lambda s: worst(tokens, s, lambda b: 1 - net(b).softmax(1)[:, 0]), steps // 3 + 1
    )

    def loss() -> Tensor:
        batch = tokens.batch(np.concatenate([some(texts, 128), technical.draw(4)]))
        return functional.cross_entropy(net(batch), batch.labels, ignore_index=UNSURE)

    optimise(net, steps, 4e-3, loss)


def passages(texts: Stretches) -> Stretches:
    """A stretch of each text, of a length that detection would judge at once."""
    sizes = np.where(random.random(len(texts)) < 0.6, PASSAGE, random.integers(48, PASSAGE, len(texts)))
    spare = np.maximum(texts[:, 1] - texts[:, 0] - sizes, 0)
    starts = texts[:, 0] + ((random.random(len(texts)) * 1.4 - 0.3).clip(0, 1) * spare).astype(np.int64)
    return np.stack([starts, np.minimum(starts + sizes, texts[:, 1])], axis=1)


def fit_document(net: model.Net, work: Path, steps: int) -> None:
    tokens = Tokens(work / "documents.bin", work / "technical.bin")
    pool = np.concatenate([cut(tokens.texts[1], 64), cut(tokens.texts[1], PASSAGE)[::2]])
    technical = Hardest(pool, lambda s: -net(tokens.batch(s)).softmax(1)[:, 0], steps // 4 + 1)

    def loss() -> Tensor:
        texts = np.concatenate([some(tokens.texts[0], 96), technical.draw(6)])
        stretches = passages(texts)
        batch = tokens.batch(stretches)
        labels = batch.labels.clamp(0) * (torch.from_numpy(stretches[:, 0]) < tokens.texts[1][0, 0])[batch.owners]
        kinds = torch.zeros(len(stretches), dtype=torch.long).scatter_reduce(0, batch.owners, labels, "amax")
        private = torch.zeros(len(stretches)).index_add(0, batch.owners, (labels > 0).float())
        # A passage that only touches a document teaches nothing either way.
        touches = (private > 0) & (private < 36) & torch.from_numpy((stretches != texts).any(1))
        return functional.cross_entropy(
            net(batch), kinds.masked_fill(touches, UNSURE), ignore_index=UNSURE, label_smoothing=0.02
        )

    optimise(net, steps, 3e-3, loss)


def fit_gate(net: model.Net, work: Path, steps: int) -> None:
    """Output 0 says whether a token is in a value, and output 1 whether it is in a private document."""
    tokens = Tokens(work / "names.bin", work / "documents.bin", work / "technical.bin")
    names, documents = (cut(texts, 200) for texts in tokens.texts[:2])

    def suspicion(stretches: Stretches) -> Tensor:
        return worst(tokens, stretches, lambda batch: net(batch)[:, 0].sigmoid(), brief=True)

    technical = Hardest(cut(tokens.texts[2], 32), suspicion, steps // 6 + 1)

    def loss() -> Tensor:
        batch = tokens.batch(np.concatenate([some(names, 160), some(documents, 24), technical.draw(48)]), brief=True)
        logits, known = net(batch), batch.labels != UNSURE
        in_documents, in_technical = (batch.owners >= 160) & (batch.owners < 184), batch.owners >= 184
        total = torch.zeros(())
        for output, taught in enumerate((known & ~in_documents, known & (in_documents | in_technical))):
            # What the gate misses is never seen again, so a miss costs far more than a false alarm.
            total = (
                total
                + functional.binary_cross_entropy_with_logits(
                    logits[taught, output], (batch.labels[taught] > 0).float(), pos_weight=torch.tensor(4.0)
                )
                * (1, 0.3)[output]
            )
        return total

    optimise(net, steps, 8e-3, loss)


RECIPES = {
    "gate": (model.gate, fit_gate, 14000),
    "tagger": (model.tagger, fit_tagger, 38000),
    "document": (model.document, fit_document, 8000),
}


def main() -> None:
    name, work, target, *steps = sys.argv[1:]
    torch.manual_seed(1)
    make, fit, usual_steps = RECIPES[name]
    net = make(torch.from_numpy(np.load(Path(work) / "pieces.npy")).bfloat16())
    fit(net, Path(work), int(steps[0]) if steps else usual_steps)
    export.write(net, Path(target))


if __name__ == "__main__":
    main()
