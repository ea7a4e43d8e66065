import type { RetrievedReference } from "../../../bedrock/retrieval";
import { callModel } from "../model-call";
import { escapeFor } from "../prompt/markup";
import { answerParts, plain, searchResults } from "../prompt/values";
import type { Run, Traced } from "../run";

/** What ORCHESTRATION is told of a lookup: this stage's cited answer, or failing that the passages. */
export async function* answerFromPassages(
  run: Run,
  query: string,
  references: readonly RetrievedReference[],
): Traced<string> {
  if (references.length === 0) return "The knowledge base has nothing on this.";
  const passages = searchResults(run.passages.add(references));
  const escape = escapeFor("");
  const stage = run.enabled("KNOWLEDGE_BASE_RESPONSE_GENERATION");
  if (!stage) return passages(escape);

  const { parsed } = yield* callModel(run, stage, {
    traceId: `${run.id}-KB-null-${run.generations++}`,
    member: "knowledgeBaseResponseGenerationParsedResponse",
    values: { query: plain(query), search_results: passages },
  });
  const parts = parsed.generatedResponse.generatedResponseParts.filter(({ text }) => text.trim() !== "");
  run.passages.generated.push(...parts);
  return parts.length > 0 ? answerParts(parts)(escape) : passages(escape);
}
