import type { Tool } from "@modelcontextprotocol/client";

/** All that the model and the rules are told of a server's tool. */
export interface PinnedTool {
  name: string;
  description: string;
  /** The server's own claim. It never waives an approval. */
  readOnly: boolean;
  inputSchema: Record<string, unknown>;
}

export function pinOf({ name, title, description, annotations, inputSchema }: Tool): PinnedTool {
  return {
    name,
    description: [description, title].find((text) => text?.trim()) ?? name,
    readOnly: annotations?.readOnlyHint === true,
    inputSchema,
  };
}
