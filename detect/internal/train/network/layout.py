"""What the trainer must know of the Go code: the rows of words/features.go and the numbers of nn."""

NAME_ROWS, PHRASE_ROWS, USE_ROWS, SHAPE_ROWS = 1, 129, 385, 417
SHAPES, LENGTHS, MARKS, SPACES = 16, 16, 128, 5
FIRST_ROWS = SHAPE_ROWS + SHAPES * LENGTHS * 2
LAST_ROWS = FIRST_ROWS + MARKS * 2 * 3
TRAIT_ROWS = LAST_ROWS + MARKS * SPACES - 1
PIECE_ROWS = 2 * TRAIT_ROWS  # piece n, counted from 1, has row PIECE_ROWS + n

BAG_SIZE = 8
TILE_WIDTH = 16
MAX_DILATION = 4

# A stored number is the real one times its scale.
TABLE_SCALE, VALUE_SCALE, WEIGHT_SCALE = 32, 256, 4096


def trait_parts() -> list[list[str]]:
    """For each trait's row, the simpler facts that it combines. Sharing them lets a rare row learn from usual ones."""
    parts: list[list[str]] = []
    for block, size in (("name", PHRASE_ROWS - NAME_ROWS), ("phrase", USE_ROWS - PHRASE_ROWS)):
        parts += [[f"{block} {bit}" for bit in range(8) if row >> bit & 1] for row in range(size)]
    parts += [[f"frequency {row % 8}", f"use {row // 8}"] for row in range(SHAPE_ROWS - USE_ROWS)]
    for shape in range(SHAPES):
        for row in range(LENGTHS * 2):
            parts.append([f"shape {shape}", f"length {row // 2}", f"shape {shape} ascii {row % 2}"])
    parts += [[f"first {row // 6}", f"spaced {row // 3 % 2}", f"breaks {row % 3}"] for row in range(MARKS * 6)]
    parts += [[f"last {row // SPACES}", f"after {row % SPACES}"] for row in range(MARKS * SPACES)]
    return parts
