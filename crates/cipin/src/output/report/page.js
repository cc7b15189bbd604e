"use strict";
// The language switch, and saving what the page shows.
const byId = (id) => document.getElementById(id);
const root = document.documentElement;
const say = (english, chinese) => (root.lang === "zh" ? chinese : english);

const languageSwitch = byId("language");
if (languageSwitch) {
  root.lang = navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en";
  languageSwitch.hidden = false;
  languageSwitch.addEventListener("click", () => (root.lang = say("zh", "en")));
}

// An element's text in the page's language, even if it is hidden.
function textOf(element) {
  const copy = element.cloneNode(true);
  copy.querySelectorAll(say(".zh", ".en")).forEach((other) => other.remove());
  return copy.textContent.trim();
}

function csvCell(cell) {
  if (typeof cell === "number") return cell;
  // A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.
  const text = /^\s*[=+\-@＝＋－＠]/.test(cell) ? `'${cell}` : cell;
  return /[,;"\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const cellsOf = (row) =>
  [...row.cells].map((cell) => (cell.matches(".number:not(:empty)") ? Number(cell.textContent.replaceAll(",", "")) : textOf(cell)));

function svgOf(figure) {
  const svg = figure.querySelector(`.${root.lang} > svg`) ?? figure.querySelector("svg");
  return new XMLSerializer().serializeToString(svg);
}

const formats = {
  svg: (figure) => new Blob([svgOf(figure)], { type: "image/svg+xml" }),
  // A table that shows only some of its rows has a function that gives them all. Without a BOM, Excel misreads UTF-8.
  csv: (figure) => {
    const rows = figure.allRows?.() ?? [...figure.querySelector("table").rows].map(cellsOf);
    return new Blob(["\ufeff", rows.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("")], { type: "text/csv" });
  },
  png: async (figure) => {
    const PRINT_WIDTH = 2400;
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(svgOf(figure))}`;
    await image.decode();
    const size = { width: PRINT_WIDTH, height: Math.round((PRINT_WIDTH * image.height) / image.width) };
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d").drawImage(image, 0, 0, size.width, size.height);
    return new Promise((done) => canvas.toBlob(done));
  },
};

for (const button of document.querySelectorAll("[data-save]")) {
  button.addEventListener("click", async () => {
    const [figure, format] = [button.closest("figure"), button.dataset.save];
    const href = URL.createObjectURL(await formats[format](figure));
    const download = `${textOf(figure.querySelector("h2, h3"))}.${format}`;
    Object.assign(document.createElement("a"), { href, download }).click();
  });
}

// The selection shows what was copied, and lets the reader copy it where the browser forbids a page to.
byId("copy").addEventListener("click", () => {
  getSelection().selectAllChildren(byId("paragraph"));
  navigator.clipboard?.writeText(textOf(byId("paragraph"))).catch(() => {});
});
