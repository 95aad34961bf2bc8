// Ranks the book's sections. search.py writes BOOK_PAGES, along with Sphinx's English Stemmer.
"use strict";

(() => {
  const MOST_HITS = 30;
  const SNIPPET_LETTERS = 220;
  const LEAST_PREFIX = 4; // "ds" must be a whole word, and "fortni" need not.
  const WORD = /[\p{L}\p{N}_]+/gu;
  const FILLERS = new Set(
    "a an and are at do does for how i in is it my of on s the to what when why with".split(" "),
  );
  const stemmer = new Stemmer();
  const stems = new Map();

  function stem(word) {
    if (!stems.has(word)) stems.set(word, stemmer.stemWord(word));
    return stems.get(word);
  }

  const wordsOf = (text) => (text.toLowerCase().match(WORD) ?? []).filter((word) => !FILLERS.has(word));
  const termsOf = (text) => wordsOf(text).map(stem);
  const matches = (term, wanted) => term === wanted || (wanted.length >= LEAST_PREFIX && term.startsWith(wanted));
  const count = (terms, wanted) => terms.filter((term) => matches(term, wanted)).length;

  // How well a stretch of text answers: most if it has the words side by side.
  function fit(text, query) {
    const terms = termsOf(text);
    const share = query.filter((wanted) => count(terms, wanted)).length / query.length;
    const isPhrase = terms.some((_, at) => query.every((wanted, n) => terms[at + n] === wanted));
    return isPhrase ? 2 : share ** 3;
  }

  // A heading or a keyword counts for more, the less else it says.
  const fitOfName = (name, query) => fit(name, query) * Math.min(1, query.length / termsOf(name).length) ** 0.5;

  function judge(section, query) {
    const terms = termsOf([section.title, ...section.keywords, ...section.passages].join(" "));
    const counts = query.map((wanted) => count(terms, wanted));
    const fits = section.passages.map((passage) => fit(passage, query));
    const best = Math.max(0, ...fits);
    const score =
      6 * Math.max(0, ...section.keywords.map((keyword) => fitOfName(keyword, query) ** 2 / 2)) +
      3 * fitOfName(section.title, query) +
      2 * best +
      Math.log1p(Math.min(...counts)) / 2;
    const passage = section.passages[fits.indexOf(best)] ?? "";
    return { ...section, found: counts.filter(Boolean).length, score, passage };
  }

  // The sections that have all the words or, failing that, as many as any has.
  function search(query) {
    const hits = Object.entries(BOOK_PAGES).flatMap(([address, sections]) =>
      sections.map((section) => ({ ...judge(section, query), address, page: sections[0].title })),
    );
    const most = Math.max(1, ...hits.map((hit) => hit.found));
    return hits.filter((hit) => hit.found === most).sort((one, other) => other.score - one.score);
  }

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  function snippet(passage, query) {
    const isWanted = (word) => termsOf(word).some((term) => query.some((wanted) => matches(term, wanted)));
    const first = [...passage.matchAll(WORD)].find(([word]) => isWanted(word))?.index ?? 0;
    const start = first < SNIPPET_LETTERS / 2 ? 0 : passage.lastIndexOf(" ", first - SNIPPET_LETTERS / 3) + 1;
    const end = `${passage} `.indexOf(" ", Math.min(passage.length, start + SNIPPET_LETTERS));
    const text = `${start ? "… " : ""}${passage.slice(start, end)}${end < passage.length ? " …" : ""}`;
    const pieces = text.split(new RegExp(`(${WORD.source})`, "u"));
    return element("p", ...pieces.map((piece) => (isWanted(piece) ? element("strong", piece) : piece)));
  }

  function listed(hit, typed, query) {
    const link = element("a", hit.anchor ? `${hit.page} › ${hit.title}` : hit.page);
    // Sphinx marks these letters wherever they stand, even inside a word. It also tells quiz.js
    // to veil nothing.
    const highlight = wordsOf(typed).filter((word) => word.length >= LEAST_PREFIX).join(" ");
    link.href = `${hit.address}?${new URLSearchParams({ highlight })}${hit.anchor && "#"}${hit.anchor}`;
    return element("li", link, snippet(hit.passage, query));
  }

  function show(typed) {
    const query = termsOf(typed);
    const hits = query.length ? search(query) : [];
    const results = document.getElementById("search-results");
    let summary = `${hits.length} ${hits.length === 1 ? "section has" : "sections have"} `;
    summary += hits[0]?.found < query.length ? "some of these words." : "these words.";
    if (!hits.length) summary = "Nothing was found. Try another word for it.";
    results.querySelector("[role=status]").textContent = typed.trim() && summary;
    results.querySelector("ul").replaceChildren(...hits.slice(0, MOST_HITS).map((hit) => listed(hit, typed, query)));
  }

  const field = document.querySelector(".bd-search-container input");
  field.value = new URLSearchParams(location.search).get("q") ?? "";
  field.focus();
  show(field.value);
  field.form.addEventListener("submit", (event) => {
    event.preventDefault(); // A new page would have to read the index again.
    history.replaceState(null, "", `?${new URLSearchParams({ q: field.value })}`);
    show(field.value);
  });
})();
