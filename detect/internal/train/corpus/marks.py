"""Training text carries its labels inline: a mark opens a span, and END closes it."""

import re
from collections.abc import Iterable

# An UNSURE span teaches nothing either way.
UNSURE, PERSON, ADDRESS, END = "\ue000", "\ue001", "\ue002", "\ue00f"
DOCUMENTS = {"medical": "\ue001", "payroll": "\ue002", "financial": "\ue003"}
MARKS = re.compile("([\ue000-\ue00f])")
NAME = re.compile(f"{PERSON}([^{END}]*){END}")


def unmarked(text: str) -> str:
    return MARKS.sub("", text)


def marked(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """Put each (start, end, mark) into the text. Of two that overlap, the later one stays."""
    limit = len(text)
    for start, end, mark in sorted(spans, reverse=True):
        if start < end <= limit:
            text, limit = text[:start] + mark + text[start:end] + END + text[end:], start
    return text


def parse(text: str) -> tuple[str, list[tuple[int, int, str]]]:
    """The inverse of marked."""
    plain, spans, start, mark = "", [], 0, UNSURE
    for piece in MARKS.split(text):
        if piece == END:
            spans.append((start, len(plain), mark))
        elif MARKS.fullmatch(piece):
            start, mark = len(plain), piece
        else:
            plain += piece
    return plain, spans
