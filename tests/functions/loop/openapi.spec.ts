import assert from "node:assert/strict";
import { operationsOf } from "../../../bedrock/openapi";
import { agent, ask, calls, scripted } from "./fixture";

const document = {
  openapi: "3.0.0",
  paths: {
    "/orders/{id}": {
      parameters: [{ name: "id", in: "path", required: true, schema: { type: "integer" } }],
      post: {
        operationId: "note",
        description: "Add a note",
        requestBody: { content: { "application/json": { schema: { $ref: "#/components/schemas/Note" } } } },
      },
    },
  },
  components: {
    schemas: {
      Note: {
        required: ["text"],
        properties: { text: { type: "string" }, parent: { $ref: "#/components/schemas/Note" } },
      },
    },
  },
};

describe("an OpenAPI action group", () => {
  it("is called with its path, parameters and body, and a failing status goes to the model", async () => {
    const events: any[] = [];
    const invoke = async (_, event) => {
      events.push(event);
      return {
        response: { httpStatusCode: 404, responseBody: { "application/json": { body: "No such order" } } },
      };
    };
    const { ports, requests } = scripted([calls(["POST__api__note", { id: 7, text: "hi" }]), "Sorry"], {
      invoke,
    });
    const group = {
      actionGroupName: "api",
      actionGroupExecutor: { lambda: "api" },
      apiSchema: { payload: JSON.stringify(document) },
    };
    await ask(agent([], { actionGroups: [group] }), ports);
    const { apiPath, httpMethod, parameters, requestBody } = events[0];
    assert.deepEqual(
      [apiPath, httpMethod, parameters],
      ["/orders/{id}", "POST", [{ name: "id", type: "integer", value: "7" }]],
    );
    assert.deepEqual(requestBody.content["application/json"].properties, [
      { name: "text", type: "string", value: "hi" },
    ]);
    assert.equal(requests[1].messages[2].content[0].toolResult!.status, "error");
  });

  it("reads the same with a byte-order mark and CRLF", () => {
    const saved = `\uFEFF${JSON.stringify(document, null, 2).replaceAll("\n", "\r\n")}`;
    assert.deepEqual(operationsOf("api", saved), operationsOf("api", JSON.stringify(document)));
  });

  it("is named when its schema cannot be read", () => {
    assert.throws(() => operationsOf("api", "openapi: 3.0.0"), /action group api .* must be JSON/);
    const nameless = JSON.stringify({ paths: { "/a": { get: { parameters: [{}] } } } });
    assert.throws(() => operationsOf("api", nameless), /get \/a .* at parameters\.0\.name/);
  });
});
