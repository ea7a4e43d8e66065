import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";

/** A result as the text that the model reads. */
export function resultText({ content, structuredContent }: CallToolResult): string {
  const texts = content.map(blockText);
  // A server should repeat its structured content as text, and not all do.
  if (structuredContent !== undefined && !content.some(({ type }) => type === "text"))
    texts.unshift(JSON.stringify(structuredContent));
  return texts.join("\n").trim() || "The tool returned nothing.";
}

function blockText(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource_link":
      return `${block.name}: ${block.uri}`;
    case "resource":
      return "text" in block.resource ? block.resource.text : `[Left out: the file ${block.resource.uri}]`;
    default:
      return `[Left out: ${block.type}]`;
  }
}
