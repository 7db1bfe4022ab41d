"""Writes the files that the tests attach, into the folder named, with the programs and libraries that people use.

Each secret place in a file holds the address PLACE@example.org, so a test can tell which one was missed.
"""

import datetime
import os
import subprocess
import sys
import zipfile
from email.message import EmailMessage
from pathlib import Path

import docx
import openpyxl
import pptx
import pypdf
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.comments import Comment
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo
from reportlab.pdfgen.canvas import Canvas

HARMLESS = "The river rises in the hills and reaches the sea after two hundred miles."
PAYSLIP = ["Payslip for November 2026", "Employee: Maria Gonzalez", "Gross pay: $8,400.00", "Federal tax: $1,680.00", "Net pay: $6,720.00"]
TABLE = [["Name", "Date of birth", "Phone", "City"], ["Wei Zhang", "1984-03-12", "4155552671", "Leeds"], ["Olu Adeyemi", "1991-11-02", "4155550198", "York"]]


def word() -> None:
    d = docx.Document()
    d.core_properties.author = "author@example.org"
    p = d.add_paragraph("Write to ")
    p.add_run("spl").bold = True
    last = p.add_run("it@example.org")
    d.add_comment(last, text="Ask comment@example.org", author="")
    change = f'{nsdecls("w")} w:author="" w:date="2026-01-01T00:00:00Z"'
    p = d.add_paragraph("Copy to ")
    p._p.append(parse_xml(f'<w:del {change} w:id="8"><w:r><w:delText>dele</w:delText></w:r></w:del>'))
    p._p.append(parse_xml(f'<w:del {change} w:id="7"><w:r><w:delText>ted@example.org</w:delText></w:r></w:del>'))
    p._p.append(parse_xml(f'<w:ins {change} w:id="9"><w:r><w:t>inserted@example.org</w:t></w:r></w:ins>'))
    d.sections[0].header.paragraphs[0].text = "header@example.org"
    d.sections[0].footer.paragraphs[0].text = "footer@example.org"
    table = d.add_table(len(TABLE), len(TABLE[0]))
    for row, values in zip(table.rows, TABLE):
        for cell, value in zip(row.cells, values):
            cell.text = value
    d.save("letter.docx")

    for name, lines in {"harmless": [HARMLESS], "payslip": PAYSLIP, "pictured": [HARMLESS]}.items():
        d = docx.Document()
        d.core_properties.author = d.core_properties.comments = ""
        for line in lines:
            d.add_paragraph(line)
        if name == "pictured":
            d.add_picture("contact.png", width=5_000_000)
        d.save(f"{name}.docx")


def excel() -> None:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.append(TABLE[0])
    for name, born, phone, city in TABLE[1:]:
        sheet.append([name, datetime.date.fromisoformat(born), int(phone), city])
    sheet["A2"].comment = Comment("Ask comment@example.org", "")
    assert sheet.oddHeader is not None
    sheet.oddHeader.center.text = "Owner header@example.org"
    sheet.auto_filter.ref = "A1:D3"
    sheet.auto_filter.add_filter_column(0, ["filter@example.org"])
    hidden = book.create_sheet("Old")
    hidden.append(["hidden@example.org", 378282246310005])
    hidden.sheet_state = "hidden"
    book.save("people.xlsx")


def slides() -> None:
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Write to slide@example.org"
    slide.notes_slide.notes_text_frame.text = "Ask notes@example.org"
    deck.save("talk.pptx")


def picture(lines: list[str]) -> Image.Image:
    image = Image.new("RGB", (900, 60 + 50 * len(lines)), "white")
    for i, line in enumerate(lines):
        ImageDraw.Draw(image).text((30, 30 + 50 * i), line, "black", ImageFont.truetype("DejaVuSans.ttf", 26))
    return image


def xmp(attribute: str) -> bytes:
    spaces = {"rdf": "www.w3.org/1999/02/22-rdf-syntax-ns#", "photoshop": "ns.adobe.com/photoshop/1.0/", "exif": "ns.adobe.com/exif/1.0/"}
    declared = " ".join(f'xmlns:{prefix}="http://{name}"' for prefix, name in spaces.items())
    return f"<rdf:RDF {declared}><rdf:Description {attribute}/></rdf:RDF>".encode()


def images() -> None:
    contact = picture(["Please send the keys back", "Write to picture@example.org today"])
    about = PngInfo()
    about.add_text("Comment", "taken at the harbour")
    contact.save("contact.png", pnginfo=about)
    contact.save("scan.pdf", resolution=120)
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Acme cameras"  # stored on its side, as phones do
    contact.rotate(90, expand=True).save("photo.jpg", exif=exif, quality=92)
    harmless = picture([HARMLESS[:48]])
    harmless.save("harmless.png")
    exif = Image.Exif()
    exif[0x013B] = "artist@example.org"
    harmless.save("signed.jpg", exif=exif)
    harmless.save("commented.jpg", comment="comment@example.org")
    harmless.save("credited.jpg", xmp=xmp('photoshop:Credit="credit@example.org"'))
    for name, degrees in {"located.jpg": (51.0, 30.0, 2.5), "nowhere.jpg": (0.0, 0.0, 0.0)}.items():
        exif = Image.Exif()
        exif[0x8825] = {1: "N", 2: degrees, 3: "W", 4: degrees}
        harmless.save(name, exif=exif, quality=92)
    about = PngInfo()
    about.add_itxt("XML:com.adobe.xmp", xmp('exif:GPSLatitude="51,30.04N"').decode(), zip=True)
    harmless.save("located.png", pnginfo=about)
    harmless.save("animated.gif", save_all=True, append_images=[picture(["picture@example.org"])])
    picture(PAYSLIP).save("payslip.png")
    Image.radial_gradient("L").save("wordless.png")


def pdfs() -> None:
    page = Canvas("form.pdf")
    page.setAuthor("author@example.org")
    page.drawString(60, 760, HARMLESS)
    page.acroForm.textfield(name="contact", value="field@example.org", x=60, y=700, width=300)
    page.textAnnotation("Ask comment@example.org", Rect=(60, 600, 90, 630))
    page.linkURL("mailto:link@example.org", (60, 500, 90, 530))
    page.bookmarkPage("top")
    page.addOutlineEntry("For bookmark@example.org", "top")
    page.save()
    form = pypdf.PdfWriter(clone_from="form.pdf")
    form.add_attachment("people.xlsx", Path("people.xlsx").read_bytes())
    form.add_metadata({"/Case owner": "custom@example.org"})
    form.write("form.pdf")
    form.encrypt("open sesame", algorithm="RC4-128")
    form.write("locked.pdf")

    for name, line in {"revised": "Write to earlier@example.org", "retitled": HARMLESS}.items():
        page = Canvas("first.pdf")
        page.setAuthor("")
        page.drawString(60, 760, HARMLESS)
        page.showPage()
        page.drawString(60, 760, line)
        page.save()
        revised = pypdf.PdfWriter("first.pdf", incremental=True)
        del revised.pages[1][pypdf.generic.NameObject("/Contents")]
        revised.write(f"{name}.pdf")

    rows = "".join("<tr><td>" + "<td>".join(row) for row in TABLE)
    # Each sentence is a little longer than the last, so that some line wraps within a card's number.
    cards = "".join(f"<p>{HARMLESS} {'so ' * n} the card is 4111 1111 1111 1111 for now.</p>" for n in range(14))
    figure = '<p role="img" aria-label="Größer → (alt@example.org)">A chart</p>'
    Path("page.html").write_text(f"<title>Page</title><p>Write to <b>spl</b>it@example.org</p><table>{rows}</table>{cards}{figure}")
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    run("chromium", "--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=chromium", *sandbox, "--no-pdf-header-footer", "--print-to-pdf=chromium.pdf", "page.html")


def mail() -> None:
    message = EmailMessage()
    message["From"], message["Subject"] = "sender@example.org", "=?utf-8?b?R3LDvMOfZSBhbiBzdWJqZWN0QGV4YW1wbGUub3Jn?="
    message.set_content("Grüße. " + "x" * 52 + " wrapped@example.org", cte="quoted-printable")
    message.add_alternative("<p>Write to <b>ht</b>ml&#64;example.org</p>", subtype="html", cte="base64")
    message.add_attachment(Path("talk.pptx").read_bytes(), "application", "octet-stream", filename="talk.pptx")
    Path("mail.eml").write_bytes(message.as_bytes() + b"Saved by epilogue@example.org\n")
    with zipfile.ZipFile("all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("mail.eml")
        archive.write("letter.pdf")


def run(*command: str) -> None:
    subprocess.run(command, check=True, capture_output=True)


def libreoffice(to: str, *files: str) -> None:
    run("soffice", f"-env:UserInstallation={Path('libreoffice').absolute().as_uri()}", "--headless", "--convert-to", to, *files)


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    images()
    word()
    excel()
    slides()
    pdfs()
    libreoffice("pdf", "letter.docx", "harmless.docx", "payslip.docx", "pictured.docx")
    libreoffice("odt", "letter.docx", "harmless.docx")
    libreoffice("ods", "people.xlsx")
    libreoffice("odp", "talk.pptx")
    mail()
