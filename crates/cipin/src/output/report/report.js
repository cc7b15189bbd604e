"use strict";
// A row is its term, count, df, title and body counts, whether it is a content word, and its sample titles.
const [TERM, COUNT, IS_CONTENT, SAMPLES] = [0, 1, 5, 6];
const PAGE = 25;
const [data, search, content, found, terms, more] = ["rows", "search", "content", "found", "terms", "more"].map((id) => document.getElementById(id));
const rows = JSON.parse(data.textContent);
const headers = [...document.querySelectorAll("th:has(button)")];
const byPinyin = new Intl.Collator("zh").compare;
const fold = (text) => text.normalize("NFKC").toLowerCase();
let [column, descending, shown] = [COUNT, true, PAGE];

function draw() {
  const query = fold(search.value.trim());
  const matches = rows.filter((row) => fold(row[TERM]).includes(query) && (row[IS_CONTENT] || !content.checked));
  matches.sort((a, b) => (descending ? -1 : 1) * (column === TERM ? byPinyin(a[TERM], b[TERM]) : a[column] - b[column]));
  terms.replaceChildren();
  for (const row of matches.slice(0, shown)) {
    const line = terms.insertRow();
    line.lang = "zh";
    const numbers = row.slice(COUNT, IS_CONTENT).map((number) => number.toLocaleString("en"));
    for (const text of [row[TERM], ...numbers, row[SAMPLES].join(" ｜ ")]) line.insertCell().textContent = text;
  }
  headers.forEach((header, index) => (header.ariaSort = index !== column ? null : descending ? "descending" : "ascending"));
  found.value = `${Math.min(shown, matches.length)} of ${matches.length.toLocaleString("en")} shown`;
  more.hidden = shown >= matches.length;
}

headers.forEach((header, index) => header.addEventListener("click", () => {
  descending = index === column ? !descending : index !== TERM;
  column = index;
  draw();
}));
for (const control of [search, content]) control.addEventListener("input", () => { shown = PAGE; draw(); });
more.addEventListener("click", () => { shown *= 4; draw(); });
draw();
