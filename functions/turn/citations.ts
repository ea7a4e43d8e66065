import { isRecord } from "../../bedrock/json";
import type { RetrievedReference } from "../../bedrock/retrieval";
import type { Attribution } from "../../bedrock/trace";
import type { Citation } from "../protocol/turn";

export function citationsOf(citations: Attribution["citations"]): Citation[] {
  return citations
    .map(({ generatedResponsePart, retrievedReferences = [] }) => ({
      text: generatedResponsePart?.textResponsePart?.text ?? "",
      sources: retrievedReferences.map(sourceOf),
    }))
    .filter(({ sources }) => sources.length > 0);
}

/** Each kind of data source has its own member of `location`, holding a URI, a URL or an id. */
function sourceOf({ content, location = {} }: RetrievedReference): Citation["sources"][number] {
  const uri = Object.values(location)
    .filter(isRecord)
    .map((place) => place.uri ?? place.url ?? place.id)
    .find((value) => typeof value === "string");
  return { ...(uri !== undefined && { uri }), text: content?.text ?? "" };
}
