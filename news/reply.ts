import type * as zod from "zod";

export type NewsReply = zod.infer<ReturnType<typeof replySchema>>;

/** Its descriptions are the formatter's instructions, so they are written to the model. */
export function replySchema(z: typeof zod) {
  const link = z.url({ protocol: /^https?$/ });
  return z.object({
    intent: z
      .enum(["CHAT_ONLY", "NEWS_SEARCH", "TOPIC_ANALYSIS", "NO_RESULTS"])
      .describe(
        "CHAT_ONLY: no search was needed. NEWS_SEARCH: articles were found. " +
          "TOPIC_ANALYSIS: the user asked for an analysis or a comparison, and got one. " +
          "NO_RESULTS: the search gave nothing usable, or was unavailable.",
      ),
    confidence: z
      .number()
      .min(0)
      .max(100)
      .describe("How well the answer is supported, as a whole number from 0 to 100."),
    message: z.string().describe("The answer, as conversational text. It refers to the articles, if any."),
    articles: z
      .array(
        z.object({
          title: z.string(),
          url: link,
          source: z.string(),
          publishedAt: z.iso.date().describe("YYYY-MM-DD"),
        }),
      )
      .describe("The search results that the answer draws on, copied exactly. Empty when there are none."),
    other_links: z
      .array(z.object({ title: z.string(), link }))
      .describe("Any other link that the answer gives. Usually empty."),
  });
}

export function plainReply(text: string): NewsReply {
  return { intent: "CHAT_ONLY", confidence: 0, message: text, articles: [], other_links: [] };
}
