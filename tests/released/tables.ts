// A local table's items as DynamoDB's own JSON, so that no code of ours stands between a test and what is stored.
import assert from "node:assert/strict";
import type { Resource } from "../../local/testing";

export function tableOf(endpoint: string, resources: Resource[], name: string) {
  const { outputs, props } = resources.find((each) => each.name === name && each.type.endsWith(":Table"))!;
  async function call(operation: string, body: object): Promise<any> {
    const response = await fetch(endpoint, {
      method: "POST",
      headers: { "x-amz-target": `DynamoDB_20120810.${operation}` },
      body: JSON.stringify({ TableName: outputs.name, ...body }),
    });
    assert.equal(response.status, 200);
    return response.json();
  }
  return {
    items: async (): Promise<object[]> => (await call("Scan", {})).Items,
    /** Recorded items would by now have expired, so each gets another hour. */
    async restore(items: object[]) {
      const life = {
        [(props.ttl as any).attributeName]: { N: String(Math.floor(Date.now() / 1000) + 3600) },
      };
      for (const item of items) await call("PutItem", { Item: { ...item, ...life } });
    },
  };
}
