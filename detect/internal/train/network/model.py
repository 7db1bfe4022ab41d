"""The networks of package nn, in floating point."""

from dataclasses import dataclass

import torch
from data import Batch
from layout import BAG_SIZE, PIECE_ROWS, TABLE_SCALE, trait_parts
from torch import Tensor, nn
from torch.nn import functional

TABLE_LIMIT = 127 / TABLE_SCALE


class Table(nn.Module):
    """A piece's row is a learnt function of its pretrained vectors, so it means something even if training never saw it."""

    def __init__(self, pieces: Tensor, width: int, hidden: int) -> None:
        super().__init__()
        self.pieces = pieces
        self.project = nn.Sequential(nn.Linear(pieces.shape[1], hidden), nn.GELU(), nn.Linear(hidden, width))
        parts = trait_parts()
        facts = {fact: i for i, fact in enumerate(sorted({fact for row in parts for fact in row}))}
        self.facts = torch.zeros(len(parts), len(facts))
        for row, listed in enumerate(parts):
            self.facts[row, [facts[fact] for fact in listed]] = 1
        self.facts = self.facts.to_sparse()
        # Each of a token's two bags has its own rows.
        self.shared = nn.Parameter(torch.randn(len(facts), 2 * width) * 0.05)
        self.own = nn.Parameter(torch.zeros(len(parts), 2 * width))

    def forward(self, pieces: Tensor, noise: float = 0) -> Tensor:
        """The zero row, the traits' rows, then those of the given pieces, counted from 0."""
        traits = torch.cat((self.facts @ self.shared + self.own).chunk(2, 1))
        vectors = self.pieces.index_select(0, pieces)
        vectors *= functional.dropout(vectors.new_ones(vectors.shape[1]), noise)
        with torch.autocast("cpu", torch.bfloat16):
            projected = self.project(vectors)
        return torch.cat([traits[:1] * 0, traits, projected.float()]).clamp(-TABLE_LIMIT, TABLE_LIMIT)


class Layer(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, dilation: int = 0, rectified: bool = True, residual: bool = False
    ) -> None:
        """Without a dilation, an output reads only its own token. With one, it also reads one on either side."""
        super().__init__()
        self.dilation, self.rectified, self.residual = dilation, rectified, residual
        self.linear = nn.Linear(inputs * (3 if dilation else 1), outputs)

    def forward(self, x: Tensor) -> Tensor:
        d = self.dilation
        # A batch ends in padding, so what rolls around its ends is zero.
        y = self.linear(torch.cat([x.roll(d, 0), x, x.roll(-d, 0)], 1) if d else x)
        y = y.relu() if self.rectified else y
        return x + y if self.residual else y


@dataclass
class Noise:
    """What training leaves out at random, so that no one clue decides."""

    vectors: float = 0  # a share of the pretrained vectors' dimensions
    pieces: float = 0  # a share of the tokens' pieces


class Net(nn.Module):
    def __init__(self, table: Table, layers: list[Layer], head: list[Layer], noise: Noise) -> None:
        super().__init__()
        self.table, self.layers, self.head, self.noise = table, nn.ModuleList(layers), nn.ModuleList(head), noise

    def forward(self, batch: Batch) -> Tensor:
        rows, noise = batch.rows.long(), self.noise if self.training else Noise()
        rows = rows * ((rows <= PIECE_ROWS) | (torch.rand(len(rows), 1) >= noise.pieces))
        is_piece = rows > PIECE_ROWS
        pieces, places = rows[is_piece].unique(return_inverse=True)
        pieces = functional.pad(pieces, (0, -len(pieces) % 256), value=PIECE_ROWS + 1)  # as in Tokens.batch
        rows[is_piece] = places + PIECE_ROWS + 1
        table = self.table(pieces - PIECE_ROWS - 1, noise.vectors)
        x = functional.embedding_bag(rows.view(-1, BAG_SIZE), table, mode="sum").view(len(rows), -1).bfloat16()
        real = batch.real[:, None].bfloat16()
        with torch.autocast("cpu", torch.bfloat16):
            for layer in self.layers:
                x = layer(x) * real
        return self.classify(x.float(), batch.owners) if self.head else x.float()

    def classify(self, x: Tensor, owners: Tensor) -> Tensor:
        zeros = x.new_zeros(int(owners[-1]) + 1, x.shape[1])
        highest = zeros.scatter_reduce(0, owners[:, None].expand_as(x), x, "amax")
        x = torch.cat([highest, zeros.index_add(0, owners, x) / 64], 1)
        for layer in self.head:
            x = layer(x)
        return x


def gate(pieces: Tensor) -> Net:
    layers = [
        Layer(16, 16, 1),
        Layer(16, 16, 1, residual=True),
        Layer(16, 16, 2, residual=True),
        Layer(16, 2, rectified=False),
    ]
    return Net(Table(pieces, 16, 64), layers, [], Noise(0.05, 0.03))


def tagger(pieces: Tensor) -> Net:
    layers = [
        Layer(96, 80),
        *(Layer(80, 80, d, residual=True) for d in (1, 1, 2, 4, 2, 4)),
        Layer(80, 3, rectified=False),
    ]
    return Net(Table(pieces, 48, 160), layers, [], Noise(0.1, 0.05))


def document(pieces: Tensor) -> Net:
    layers = [Layer(32, 48, 1), Layer(48, 48, 2, residual=True), Layer(48, 48, 4, residual=True), Layer(48, 48)]
    return Net(Table(pieces, 16, 64), layers, [Layer(96, 48), Layer(48, 4, rectified=False)], Noise(0.25, 0.2))
