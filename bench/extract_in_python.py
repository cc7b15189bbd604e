"""extract_in_python.py FOLDER counts its PDF, Word or HTML files as people do today, and prints the top words."""

import multiprocessing
import sys
from collections import Counter
from pathlib import Path

import rjieba


def text(path: Path) -> str:
    if path.suffix == ".pdf":
        import pymupdf

        return "".join(page.get_text() for page in pymupdf.open(path))  # type: ignore[no-untyped-call, attr-defined]
    if path.suffix == ".docx":
        import docx

        return "\n".join(paragraph.text for paragraph in docx.Document(str(path)).paragraphs)
    import bs4

    return bs4.BeautifulSoup(path.read_bytes(), "lxml").get_text("\n")


def count(path: Path) -> Counter[str]:
    return Counter(rjieba.cut(text(path)))


if __name__ == "__main__":
    total = Counter[str]()
    with multiprocessing.Pool() as pool:
        for counts in pool.imap_unordered(count, sorted(Path(sys.argv[1]).iterdir()), 4):
            total.update(counts)
    print(total["的"])
