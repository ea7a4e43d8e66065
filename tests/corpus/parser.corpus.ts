import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ParserResponse } from "../../bedrock/parser-wire";
import { parseEvent } from "../../functions/classic/parser-lambda/handler";
import { corpusFolder } from "./folder";

/** A response, as far as a recorded trace shows what Bedrock's parser decided. */
function decision(response: ParserResponse) {
  const { preProcessingParsedResponse: verdict, orchestrationParsedResponse: step } = response;
  if (verdict) return { isValidInput: verdict.isValidInput };
  if (!step) return response.postProcessingParsedResponse;
  if (!step.responseDetails) return step;
  const { invocationType, agentFinalResponse, actionGroupInvocation: call } = step.responseDetails;
  if (!call) return { invocationType, responseText: agentFinalResponse?.responseText };
  const parameters = Object.entries(call.actionGroupInput).map(([name, { value }]) => [name, value]);
  const { actionGroupName, functionName } = call;
  return { invocationType, actionGroupName, functionName, parameters: Object.fromEntries(parameters) };
}

describe("the built-in parser, on recorded model output", () => {
  const cases: any[] = JSON.parse(readFileSync(join(corpusFolder(), "parser-cases.json"), "utf8"));

  it("has cases to read", () => assert.ok(cases.length > 0));
  for (const [index, { trace, event, bedrock }] of cases.entries()) {
    it(`agrees with Bedrock on case ${index}: ${event.promptType} in ${trace}`, () => {
      assert.deepEqual(decision(parseEvent(event)), bedrock);
    });
  }
});
