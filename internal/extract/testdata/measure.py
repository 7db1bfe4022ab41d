"""Compares what a running sluice finds in files with what it finds in the same texts sent plain.

    measure.py ADMIN_URL ROWS.jsonl...

The rows are those of `sluice eval privacy`. It needs LibreOffice, Chromium and .ci/requirements.txt.
"""

import base64
import html
import io
import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from typing import Any

import docx
import openpyxl
import pypdf

Row = dict[str, Any]


def write_docx(text: str, path: Path) -> None:
    document = docx.Document()
    document.core_properties.author = ""
    for line in text.split("\n"):
        document.add_paragraph(line)
    document.save(str(path))


def write_xlsx(text: str, path: Path) -> None:
    book = openpyxl.Workbook()
    for number, line in enumerate(text.split("\n"), 1):
        book.worksheets[0].cell(number, 1, line).data_type = "s"
    book.save(path)


def run(folder: Path, *command: str) -> None:
    subprocess.run(command, check=True, capture_output=True, cwd=folder)


def print_with_chromium(texts: list[str], folder: Path) -> list[bytes]:
    """Prints all the texts at once, each on a page that is tall enough for it, and cuts the pages apart."""
    style = "<meta charset=utf-8><style>@page{size:21cm 150cm}p{white-space:pre-wrap;overflow-wrap:anywhere;break-before:page}</style>"
    (folder / "all.html").write_text(style + "".join(f"<p>{html.escape(text)}</p>" for text in texts))
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    run(folder, "chromium", "--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update", *sandbox,
        "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=chromium", "--no-pdf-header-footer", "--print-to-pdf=all.pdf", "all.html")
    files = []
    for page in pypdf.PdfReader(folder / "all.pdf").pages:
        single, out = pypdf.PdfWriter(), io.BytesIO()
        single.add_page(page, excluded_keys=["/StructParents"])
        single.write(out)
        files.append(out.getvalue())
    assert len(files) == len(texts)
    return files


def write_all(texts: list[str], folder: Path) -> dict[str, list[bytes]]:
    for i, text in enumerate(texts):
        write_docx(text, folder / f"{i}.docx")
        write_xlsx(text, folder / f"{i}.xlsx")
    names = [f"{i}.docx" for i in range(len(texts))]
    for start in range(0, len(names), 200):  # LibreOffice ignores the rest of a long list
        run(folder, "soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--convert-to", "pdf", *names[start:start + 200])
    makers = {"docx": "DOCX, python-docx", "xlsx": "XLSX, openpyxl", "pdf": "PDF, LibreOffice"}
    files = {maker: [(folder / f"{i}.{kind}").read_bytes() for i in range(len(texts))] for kind, maker in makers.items()}
    return files | {"PDF, Chromium": print_with_chromium(texts, folder)}


def ask(url: str, body: dict[str, str]) -> Row:
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as answer:
        return json.load(answer)


def letters(text: str) -> str:
    return "".join(c for c in text if c.isalnum())


def caught(row: Row, report: Row, text: str) -> int:
    """Counts the values whose every letter and digit lies in a finding. One that was not extracted is missed."""
    hidden = {i for finding in report["findings"] for i in range(finding["start"], finding["end"])}
    places = [i for i, c in enumerate(text) if c.isalnum()]
    count = 0
    for span in row["spans"]:
        value, before = letters(row["text"][span["start"]:span["end"]]), len(letters(row["text"][:span["start"]]))
        at = before if letters(text).startswith(value, before) else letters(text).find(value)
        count += report["level"] == "S3" or at >= 0 and hidden.issuperset(places[at:at + len(value)])
    return count


def summary(name: str, rows: list[Row], reports: list[Row]) -> str:
    found = sum(caught(row, report, report.get("text", row["text"])) for row, report in zip(rows, reports))
    values = sum(len(row["spans"]) for row in rows)
    harmless = [report["level"] != "S1" for row, report in zip(rows, reports) if row["level"] == "S1"]
    private = [report["level"] == "S3" for row, report in zip(rows, reports) if row["level"] == "S3"]
    unscanned = sum("unscanned" in report for report in reports)
    return (f"{name:18} values {found}/{values}  harmless changed {sum(harmless)}/{len(harmless)}  "
            f"private kept {sum(private)}/{len(private)}  unscanned {unscanned}")


def main(admin: str, *paths: str) -> None:
    rows = [json.loads(line) for path in paths for line in Path(path).read_text().split("\n") if line]
    for row in rows:
        row["spans"] = [span for span in row["spans"] if span["kind"] != "OTHER"]
    print(summary("plain", rows, [ask(admin + "/api/check", {"text": row["text"]}) for row in rows]), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for maker, files in write_all([row["text"] for row in rows], Path(folder)).items():
            reports = [ask(admin + "/api/check-file", {"data": base64.b64encode(file).decode()}) for file in files]
            print(summary(maker, rows, reports), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
