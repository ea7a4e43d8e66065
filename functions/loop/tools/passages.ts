import type { Citations } from "../../../bedrock/parser-wire";
import type { RetrievedReference } from "../../../bedrock/retrieval";
import type { Attribution } from "../../../bedrock/trace";

export type AnswerPart = Citations["generatedResponseParts"][number];

/** The passages that a turn has retrieved, under the ids that the model cites them by. */
export class Passages {
  private readonly byId = new Map<string, RetrievedReference>();
  /** What KNOWLEDGE_BASE_RESPONSE_GENERATION has made of them. */
  readonly generated: AnswerPart[] = [];

  add(references: readonly RetrievedReference[]): [string, RetrievedReference][] {
    return references.map((reference) => {
      const id = `s${this.byId.size + 1}`;
      this.byId.set(id, reference);
      return [id, reference];
    });
  }

  /** Leaves out sources that were never retrieved, and the parts that rest on those alone. */
  attribution(parts: readonly AnswerPart[], finalText: string): Attribution | undefined {
    const citations = parts.flatMap(({ text, references }) => {
      const ids = new Set(references.map(({ sourceId }) => sourceId));
      const retrievedReferences = [...ids].flatMap((id) => this.byId.get(id) ?? []);
      if (retrievedReferences.length === 0) return [];
      const start = finalText.indexOf(text);
      // Classic's spans include their last character.
      const span = start < 0 ? undefined : { start, end: start + text.length - 1 };
      return { generatedResponsePart: { textResponsePart: { text, span } }, retrievedReferences };
    });
    return citations.length > 0 ? { citations } : undefined;
  }
}
