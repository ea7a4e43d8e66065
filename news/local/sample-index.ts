export interface SampleArticle {
  title: string;
  url: string;
  outlet: string;
  summary: string;
  time: Date;
}

const HOUR_MS = 3_600_000;

const OUTLETS = [
  { outlet: "The Example Ledger", host: "ledger.example.com" },
  { outlet: "Example Wire", host: "wire.example.com" },
  { outlet: "Example Observer", host: "observer.example.com" },
] as const;

/** Every story is invented. A topic's `about` stands for the full text that a real source would search. */
const TOPICS: { name: string; about: string; stories: [title: string, summary: string][] }[] = [
  {
    name: "AI rules",
    about:
      "EU European Union Europe Brussels AI artificial intelligence regulation act law rules policy tech technology",
    stories: [
      [
        "EU panel backs yearly audits of high-risk AI systems",
        "The draft would start with hiring and credit tools.",
      ],
      [
        "Small firms win a longer grace period under EU AI rules",
        "Firms of under fifty staff would get a further year.",
      ],
      [
        "Three EU states open a shared test lab for AI models",
        "Regulators want one test that holds in every country.",
      ],
    ],
  },
  {
    name: "climate",
    about: "climate change policy summit talks emissions carbon warming environment weather flood",
    stories: [
      [
        "Climate summit in Port Sample agrees a shipping levy",
        "Forty states would charge for each tonne of carbon.",
      ],
      ["Exampleland's emissions fall for a third year", "Closed coal plants account for most of the drop."],
    ],
  },
  {
    name: "energy",
    about: "renewable clean energy power solar wind electricity grid prices climate",
    stories: [
      ["Solar power overtakes gas on Exampleland's grid", "Midday electricity prices fell below zero twice."],
      ["Offshore wind auction draws no bids", "Developers blame the cost of borrowing."],
    ],
  },
  {
    name: "space",
    about: "space exploration moon lunar mars mission rocket launch satellite NASA science",
    stories: [
      [
        "Lander Placeholder II finds ice near the Moon's south pole",
        "The ice lies under a hand's depth of dust.",
      ],
      ["Mars sample mission slips by two years", "A valve failed in a ground test of the rocket."],
    ],
  },
  {
    name: "the economy",
    about:
      "economy economic inflation interest rates central bank Federal Reserve Fed stock markets business finance",
    stories: [
      ["Bank of Exampleland holds interest rates at 3%", "Two of nine members voted for a cut."],
      ["Inflation eases, and stock markets reach a high", "Cheaper food outweighed dearer rents."],
    ],
  },
  {
    name: "chips",
    about:
      "semiconductor chips chipmaker industry factory export controls supply shortage tech technology AI artificial intelligence",
    stories: [
      ["Acme Silicon breaks ground on a chip factory", "It is to make AI accelerators within three years."],
      ["Export controls leave chip buyers short of memory", "Lead times have doubled since the spring."],
    ],
  },
  {
    name: "electric cars",
    about: "EV electric vehicles cars battery batteries sales market charging automotive",
    stories: [
      ["Electric cars take half of Exampleland's new sales", "Cheaper small models drove the rise."],
      ["Sodium battery passes a winter trial", "Buses kept most of their range at minus twenty."],
    ],
  },
  {
    name: "health",
    about: "health medicine medical research vaccine trial malaria flu hospital science",
    stories: [
      ["Malaria vaccine halves cases in a two-year trial", "Regulators will review the results next."],
      [
        "Hospitals in Port Sample brace for an early flu season",
        "Admissions are three weeks ahead of last year.",
      ],
    ],
  },
  {
    name: "cybersecurity",
    about: "cybersecurity cyber security ransomware attacks data breach hackers privacy tech technology",
    stories: [
      [
        "Ransomware closes Port Sample's harbour for a day",
        "The port restored its systems and paid nothing.",
      ],
      ["Acme Retail is fined over a data breach", "Two million addresses were left on an open server."],
    ],
  },
  {
    name: "elections",
    about:
      "election elections politics vote voters parliament government coalition polls results won US United States UK Kingdom",
    stories: [
      ["Exampleland's election ends with no majority", "Coalition talks begin among four parties."],
      ["Turnout among young voters reaches a record", "Postal voting was open to all for the first time."],
    ],
  },
  {
    name: "football",
    about: "sport sports football soccer cup final league match results won",
    stories: [
      ["Sample Rovers win the cup on penalties", "It is the club's first trophy in thirty years."],
      ["Football league trials a shorter season", "Players had asked for a longer winter break."],
    ],
  },
];

export const SAMPLE_TOPICS = TOPICS.map(({ name }) => name);

/**
 * The stories that hold most of the terms. They are dated back from the end of the period, so the index is
 * never stale and suits any fixed clock.
 */
export function searchSamples(terms: readonly string[], start: Date, end: Date): SampleArticle[] {
  return TOPICS.flatMap(({ about, stories }) =>
    stories.flatMap(([title, summary], rank) => {
      const text = new Set(stemsOf(`${about} ${title} ${summary}`));
      const held = terms.filter((term) => stemsOf(term).every((stem) => text.has(stem)));
      const time = new Date(end.getTime() - rank * 30 * HOUR_MS);
      if (held.length * 2 <= terms.length || time < start) return [];
      const { outlet, host } = OUTLETS[rank] ?? OUTLETS[0];
      const url = `https://${host}/${wordsOf(title).slice(0, 6).join("-")}`;
      return { held: held.length, article: { title: `${title} (fictional)`, url, outlet, summary, time } };
    }),
  )
    .sort((one, other) => other.held - one.held)
    .map(({ article }) => article);
}

function wordsOf(text: string): string[] {
  return (
    text
      .toLowerCase()
      .replaceAll("'s", "")
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

function stemsOf(text: string): string[] {
  return wordsOf(text).map((word) => word.replace(/s$/, ""));
}
