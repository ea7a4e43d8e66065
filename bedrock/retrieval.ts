/** A passage of a knowledge base. One from a structured source has a `row` in place of `text`. */
export interface RetrievedReference {
  content?: { text?: string; row?: { columnName?: string; columnValue?: string }[] };
  location?: Record<string, unknown>;
  metadata?: Record<string, unknown>;
}

export function passageText({ content = {} }: RetrievedReference): string {
  const columns = content.row?.map(
    ({ columnName = "", columnValue = "" }) => `${columnName}: ${columnValue}`,
  );
  return content.text ?? columns?.join("\n") ?? "";
}
