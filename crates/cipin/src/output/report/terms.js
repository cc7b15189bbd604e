// The table of terms. A row is a term and its figures: its count, its df, and its count in each field.
function setUpTerms(figure) {
  const PAGE = 25;
  const [AS_CONTENT_WORD, WHEN_ASKED] = [0, 2];
  const [search, content, found, why, body, more] = ["search", "content", "found", "why", "terms", "more"].map(byId);
  const headers = [...figure.querySelectorAll("th:has(button)")];
  const { spelling, titles } = JSON.parse(byId("lookup").textContent);
  const [samples, synonyms] = [new Map(titles), new Map(spelling.synonyms)];
  const simplified = new Map([...spelling.simplified.matchAll(/(.)(.)/gu)].map((pair) => pair.slice(1)));
  const least = Number(figure.dataset.least);
  const rows = [];
  for (const [count, df, shown, ...rest] of JSON.parse(byId("rows").textContent)) {
    const figures = [count, df, ...rest.slice(0, -1)];
    for (const term of rest.at(-1).split("\t")) rows.push({ term, figures, shown });
  }
  const byPinyin = new Intl.Collator("zh").compare;
  const grouped = (number) => number.toLocaleString("en");
  let [column, descending, limit, matches] = [1, true, PAGE, []];

  // A word as the count would have spelled it.
  function spell(word) {
    const folded = [...word.normalize("NFKC")].map((c) => simplified.get(c) ?? c).join("");
    return spelling.keepsCase ? folded : folded.toLowerCase();
  }

  // The page has no stemmer, so it looks for the longest term that the word begins with.
  function likelyStem(word) {
    if (!spelling.isStemmed || !/^[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}'-]+$/u.test(word)) return undefined;
    const fits = ({ term }) => term.length > 2 && word.startsWith(term.replace(/i$/, ""));
    return rows.filter(fits).sort((a, b) => b.term.length - a.term.length)[0];
  }

  function whyMissing(word, spelled) {
    const [length, [shortest, longest]] = [[...spelled].length, spelling.lengths];
    if (spelling.stopWords.includes(spelled)) return say(`${word} is a stop word, so it was not counted.`, `“${word}”是停用词，未被统计。`);
    if (length < shortest || length > longest) return say(`Words of the length of ${word} were not counted.`, `“${word}”这种长度的词未被统计。`);
    if (length > spelling.longestHeld) return say("The page holds no term so long. cipin term looks it up.", "本页不收录这么长的词，可用 cipin term 查询。");
    const causes = [
      least > 1
        ? say(`${word} occurs as a term fewer than ${least} times, if at all; cipin term gives its count.`, `“${word}”作为一个词出现不足 ${least} 次，也可能从未出现；可用 cipin term 查询。`)
        : say(`${word} is not a term of these documents.`, `“${word}”没有作为一个词出现在这些文档中。`),
      say("The text may still have it, cut into pieces or inside a longer word: --lexicon counts it there.", "文中仍可能有它，只是被切开了，或包含在更长的词里；用 --lexicon 可以统计这些情况。"),
      spelling.isStemmed && say("Words were reduced to stems, so try its stem.", "统计时提取了词干，请试试它的词干。"),
      spelling.hasOtherFilters && say("The count's filters may also have dropped it.", "它也可能被统计时的过滤条件去除了。"),
    ];
    return causes.filter(Boolean).join(say(" ", ""));
  }

  // The row of the very word, if there is one, and what to say about it.
  function lookUp(word, spelled) {
    const find = (wanted) => rows.find(({ term }) => term === wanted);
    const row = find(word) ?? find(synonyms.get(spelled) ?? spelled);
    if (row?.shown === WHEN_ASKED) return [row, say(`This report's filters leave ${row.term} out of its lists.`, `“${row.term}”已按本报告的过滤条件从各列表中去除。`)];
    if (row) return [row, row.term === word ? "" : say(`${word} is counted as ${row.term}.`, `“${word}”按“${row.term}”统计。`)];
    const stem = spelling.stopWords.includes(spelled) ? undefined : likelyStem(spelled);
    if (stem) return [stem, say(`Words were reduced to stems, so ${word} may be counted as ${stem.term}.`, `统计时提取了词干，“${word}”可能按“${stem.term}”统计。`)];
    return [undefined, whyMissing(word, spelled)];
  }

  function draw() {
    const word = search.value.trim();
    const spelled = spell(word);
    const [exact, note] = word ? lookUp(word, spelled) : [undefined, ""];
    const holds = spelling.keepsCase ? (term) => term.toLowerCase().includes(spelled.toLowerCase()) : (term) => term.includes(spelled);
    const isShown = ({ shown }) => (content.checked ? shown === AS_CONTENT_WORD : shown !== WHEN_ASKED);
    matches = rows.filter((row) => row !== exact && isShown(row) && holds(row.term));
    const order = column === 0 ? (a, b) => byPinyin(a.term, b.term) : (a, b) => a.figures[column - 1] - b.figures[column - 1];
    matches.sort(descending ? (a, b) => order(b, a) : order);
    if (exact) matches.unshift(exact);

    body.replaceChildren();
    for (const { term, figures } of matches.slice(0, limit)) {
      const line = Object.assign(body.insertRow(), { lang: "zh" });
      const add = (textContent, className) => Object.assign(line.insertCell(), { textContent, className });
      add(term, "");
      figures.forEach((figure) => add(grouped(figure), "number"));
      if (titles) add((samples.get(term) ?? []).join(" ｜ "), "text samples");
    }
    headers.forEach((header, index) => (header.ariaSort = index !== column ? null : descending ? "descending" : "ascending"));
    const [shown, all] = [Math.min(limit, matches.length), matches.length].map(grouped);
    found.value = matches.length ? say(`${shown} of ${all} shown`, `共 ${all} 个，显示 ${shown} 个`) : "";
    [why.textContent, why.hidden, more.hidden] = [note, !note, limit >= matches.length];
  }

  figure.allRows = () => [headers.map(textOf), ...matches.map(({ term, figures }) => [term, ...figures])];
  headers.forEach((header, index) =>
    header.addEventListener("click", () => {
      [descending, column] = [index === column ? !descending : index !== 0, index];
      draw();
    }),
  );
  for (const control of [search, content]) {
    control.addEventListener("input", () => {
      limit = PAGE;
      draw();
    });
  }
  more.addEventListener("click", () => {
    limit += 4 * PAGE;
    draw();
  });
  languageSwitch?.addEventListener("click", draw);
  // After Back, a browser may put the controls as they were.
  addEventListener("pageshow", () => (search.value || content.checked) && draw());
  draw();
}

if (byId("vocabulary")) setUpTerms(byId("vocabulary"));
