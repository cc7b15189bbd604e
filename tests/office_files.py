"""Writing PDF, Word and PowerPoint files with other people's libraries."""

import io

import docx
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

FONT = "STSong-Light"
pdfmetrics.registerFont(UnicodeCIDFont(FONT))


def pdf(paragraphs, columns=1, header=None, draw=None, **options):
    """The paragraphs, wrapped in columns. With a header, the pages are numbered too. `draw` may add more pages."""
    width, rows = 44 // columns, 30
    lines = [text[at : at + width] for text in paragraphs for at in range(0, len(text), width)]
    out = io.BytesIO()
    canvas = Canvas(out, **options)
    for page, first in enumerate(range(0, len(lines), rows * columns)):
        canvas.setFont(FONT, 10)
        if header:
            canvas.drawString(60, 800, header)
            canvas.drawString(280, 40, f"第 {page + 1} 页")
        for place, line in enumerate(lines[first : first + rows * columns]):
            canvas.drawString(60 + place // rows * (10 * width + 20), 760 - 18 * (place % rows), line)
        canvas.showPage()
    if draw:
        draw(canvas)
    canvas.save()
    return out.getvalue()


def word(paragraphs, change=None):
    document = docx.Document()
    for text in paragraphs:
        paragraph = document.add_paragraph(text[:3])
        paragraph.add_run(text[3:]).bold = True
    if change:
        change(document)
    return saved(document)


def saved(document):
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()
