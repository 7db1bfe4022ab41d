"""Read the tokens that ../main.go wrote, and pack stretches of them into batches."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from layout import BAG_SIZE, MAX_DILATION
from numpy.typing import NDArray

RECORD = np.dtype([("detailed", "<i4", 2 * BAG_SIZE), ("brief", "<i4", 2), ("label", "<i2"), ("last", "<i2")])
UNSURE = -1
Stretches = NDArray[np.int64]  # each row is the start and the end of some tokens of one text


@dataclass
class Batch:
    """Stretches in one sequence. Between two lies padding, so that no layer reads from one into the other."""

    rows: torch.Tensor  # of the table, for each token
    labels: torch.Tensor
    real: torch.Tensor  # false for padding
    owners: torch.Tensor  # each token's stretch


class Tokens:
    def __init__(self, *paths: Path) -> None:
        files = [np.fromfile(path, RECORD) for path in paths]
        self.records = np.concatenate(files)
        ends = np.flatnonzero(self.records["last"]) + 1
        texts = np.stack([np.concatenate([[0], ends[:-1]]), ends], axis=1)
        self.texts: list[Stretches] = np.split(
            texts, np.searchsorted(ends, np.cumsum([len(f) for f in files])[:-1], "right")
        )

    def batch(self, stretches: Stretches, brief: bool = False) -> Batch:
        sizes = stretches[:, 1] - stretches[:, 0] + MAX_DILATION
        sizes[-1] += -sizes.sum() % 256  # PyTorch prepares its code anew for each length
        owners = np.repeat(np.arange(len(stretches)), sizes)
        places = stretches[owners, 0] + np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]
        real = places < stretches[owners, 1]
        records = self.records.take(np.where(real, places, 0))
        rows = np.hstack([records["brief"], records["detailed"][:, 2:BAG_SIZE]]) if brief else records["detailed"]
        labels = np.where(real, records["label"], UNSURE).astype(np.int64)
        return Batch(*map(torch.from_numpy, (rows * real[:, None], labels, real, owners)))


def cut(texts: Stretches, size: int) -> Stretches:
    """Cut each text into stretches of at most size tokens."""
    return np.array([(at, min(at + size, end)) for start, end in texts.tolist() for at in range(start, end, size)])
