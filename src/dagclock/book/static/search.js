// Ranks the book's sections. search.py writes BOOK_PAGES, along with Sphinx's English Stemmer.
"use strict";

(() => {
  const MOST_HITS = 30;
  const SNIPPET_LETTERS = 220;
  const LEAST_PREFIX = 4; // "ds" must be a whole word, and "fortni" need not.
  const WORD = /@?[\p{L}\p{N}]+/gu; // So `max_active_runs` is three words, and `@daily` is not "daily".
  const HUMP = /(?<=\p{Ll})(?=\p{Lu})/u; // `ExternalTaskSensor` is three as well.
  const NUMBER = /^(\d+(?:[ap]m)?|two|three|four|five|six|ten|twelv|fifteen|twenti|thirti)$/; // As stems.
  const CRON = /^[\s"']*([\d*/,-]+ +){2}\S+ +\S+ +\S+\s*$/;
  const ANY_NUMBER = "n"; // As in the keyword "every N minutes".
  const FILLERS = new Set(
    "a airflow an and are at be can did do does for how i in is it me my of on s the to use what when why with".split(" "),
  );
  // Written as one word or as two.
  const COMPOUND = /\b(catch[ -]up|back[ -]fill|time[ -](zone|delta|table|out)|data[ -]set|re-run|un-pause)/gi;
  const stemmer = new Stemmer();
  const stems = new Map();

  function stem(word) {
    if (!stems.has(word)) stems.set(word, word.replace(/[^@]+/, (letters) => stemmer.stemWord(letters)));
    return stems.get(word);
  }

  const respelt = (text) =>
    text.replace(/(?:\b(?:wo|ca))?n['’]t\b/gi, " not").replace(COMPOUND, (words) => words.replace(/[ -]/, "").toLowerCase());
  const termsOf = (text) =>
    (respelt(text).match(WORD) ?? [])
      .flatMap((word) => word.split(HUMP))
      .map((word) => word.toLowerCase())
      .filter((word) => !FILLERS.has(word))
      .map(stem);

  const sections = Object.entries(BOOK_PAGES).flatMap(([address, ofPage]) =>
    ofPage.map((section) => {
      const text = [section.title, ...section.keywords, ...section.passages.map((one) => one.text)].join(" · ");
      return {
        ...section,
        address,
        page: ofPage[0].title,
        text,
        terms: termsOf(text),
        titleTerms: termsOf(section.title),
        keywords: section.keywords.map(termsOf),
        passages: section.passages.map((passage) => ({ ...passage, terms: termsOf(passage.text) })),
      };
    }),
  );
  const vocabulary = [...new Set(sections.flatMap((section) => section.terms))];
  const humpedNames = new Map(
    sections
      .flatMap((section) => section.text.match(WORD) ?? [])
      .filter((word) => HUMP.test(word))
      .map((name) => [name.toLowerCase(), name]),
  );

  // For each word that was typed: the book's terms that stand for it, and how rare they are.
  function queryOf(typed) {
    const inWords = CRON.test(typed) ? "cron" : typed; // Its figures would match any date.
    const withHumps = inWords.replace(WORD, (word) => humpedNames.get(word.toLowerCase()) ?? word.toLowerCase());
    return termsOf(withHumps).map((word) => {
      const isPrefix = word.length >= LEAST_PREFIX && !vocabulary.includes(word);
      const terms = new Set(isPrefix ? vocabulary.filter((term) => term.startsWith(word)) : [word, `@${word}`]);
      if (NUMBER.test(word)) terms.add(ANY_NUMBER);
      const having = sections.filter((section) => section.terms.some((term) => terms.has(term))).length;
      return { terms, weight: having && Math.log(1 + sections.length / having) };
    });
  }

  const count = (terms, wanted) => terms.filter((term) => wanted.terms.has(term)).length;
  const weightOf = (query) => query.reduce((sum, wanted) => sum + wanted.weight, 0);
  const isWanted = (term, query) => query.some((wanted) => wanted.terms.has(term));
  const share = (terms, query) => weightOf(query.filter((wanted) => count(terms, wanted))) / weightOf(query);

  // How well a stretch of text answers: most if it has the words side by side.
  function fit(terms, query) {
    const isPhrase = terms.some((_, at) => query.every((wanted, n) => wanted.terms.has(terms[at + n])));
    return isPhrase ? 2 : share(terms, query) ** 2;
  }

  // A heading or a keyword counts for more, the less else it says.
  const focus = (name, query) => name.filter((term) => isWanted(term, query)).length / (name.length || 1);

  // A passage under a quiz's veil is chosen only if it answers better than all that is in sight.
  function bestPassage(section, query) {
    const best = (passages) => passages.toSorted((one, other) => fit(other.terms, query) - fit(one.terms, query))[0];
    const inSight = best(section.passages.filter((passage) => !passage.quiz)) ?? { text: "", terms: [] };
    const ofAll = best(section.passages) ?? inSight;
    const isBetter = fit(ofAll.terms, query) > Math.max(fit(inSight.terms, query), fit(section.titleTerms, query));
    const isBesideThePoint = section.isNamed && fit(ofAll.terms, query) < 1; // A keyword made the hit.
    return isBetter && !isBesideThePoint ? ofAll : inSight;
  }

  function judge(section, query) {
    const counts = query.map((wanted) => count(section.terms, wanted));
    const score =
      8 * Math.max(0, ...section.keywords.map((keyword) => Math.sqrt(fit(keyword, query)) * focus(keyword, query) ** 4)) +
      3 * fit(section.titleTerms, query) * focus(section.titleTerms, query) ** 0.5 +
      2 * Math.max(fit(section.titleTerms, query), ...section.passages.map((passage) => fit(passage.terms, query))) +
      Math.log1p(Math.min(...counts)) / 2;
    const isNamed = section.keywords.some((keyword) => focus(keyword, query) === 1);
    return { ...section, found: counts.filter(Boolean).length, isNamed, score };
  }

  // The sections that have as many of the words as any has, and those whose keyword was typed.
  function search(query) {
    const hits = sections.map((section) => judge(section, query));
    const most = Math.max(1, ...hits.map((hit) => hit.found));
    return hits.filter((hit) => hit.found === most || hit.isNamed).sort((one, other) => other.score - one.score);
  }

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  function snippet(passage, query) {
    const isBold = (word) => termsOf(word).some((term) => isWanted(term, query));
    const first = [...passage.matchAll(WORD)].find(([word]) => isBold(word))?.index ?? 0;
    const start = first < SNIPPET_LETTERS / 2 ? 0 : passage.lastIndexOf(" ", first - SNIPPET_LETTERS / 3) + 1;
    const end = `${passage} `.indexOf(" ", Math.min(passage.length, start + SNIPPET_LETTERS));
    const text = `${start ? "… " : ""}${passage.slice(start, end)}${end < passage.length ? " …" : ""}`;
    const pieces = text.split(new RegExp(`(${WORD.source})`, "u"));
    return element("p", ...pieces.map((piece) => (isBold(piece) ? element("strong", piece) : piece)));
  }

  function listed(hit, typed, query) {
    const link = element("a", hit.anchor ? `${hit.page} › ${hit.title}` : hit.page);
    const passage = bestPassage(hit, query);
    // Sphinx marks these letters wherever they stand, even inside a word.
    const words = (typed.match(WORD) ?? []).filter((word) => word.length >= LEAST_PREFIX && termsOf(word).length);
    const parameters = new URLSearchParams({ highlight: words.join(" ") });
    if (passage.quiz) parameters.set("after-quiz", passage.quiz); // For quiz.js.
    link.href = `${hit.address}?${parameters}${hit.anchor && "#"}${hit.anchor}`;
    return element("li", link, snippet(passage.text, query));
  }

  function show(typed) {
    const query = queryOf(typed);
    const hits = weightOf(query) ? search(query) : [];
    const results = document.getElementById("search-results");
    let summary = `${hits.length} ${hits.length === 1 ? "section has" : "sections have"} `;
    summary += hits.some((hit) => hit.found < query.length) ? "some or all of these words." : "these words.";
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
