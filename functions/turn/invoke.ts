import { InvokeWithResponseStreamCommand, type LambdaClient } from "@aws-sdk/client-lambda";
import type { TracePart } from "../../bedrock/trace";
import { turnError } from "./errors";
import type { TurnEnd, TurnEvent, TurnRequest } from "../protocol/turn";

/** Runs one turn on a turn function. It never rejects: a function that dies ends in an error event. */
export async function invokeTurn(
  lambda: LambdaClient,
  functionArn: string,
  request: TurnRequest,
  onTrace: (trace: TracePart) => void | Promise<void>,
): Promise<TurnEnd> {
  let end: TurnEnd | undefined;
  try {
    const response = await lambda.send(
      new InvokeWithResponseStreamCommand({ FunctionName: functionArn, Payload: JSON.stringify(request) }),
    );
    const decoder = new TextDecoder();
    let unfinished = "";
    for await (const { PayloadChunk, InvokeComplete } of response.EventStream ?? []) {
      if (InvokeComplete?.ErrorCode) {
        return end ?? turnError(`${InvokeComplete.ErrorCode}: ${InvokeComplete.ErrorDetails ?? ""}`);
      }
      const lines = decoder.decode(PayloadChunk?.Payload, { stream: true }).split("\n");
      lines[0] = unfinished + (lines[0] ?? "");
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        const event = JSON.parse(line) as TurnEvent;
        if (event.type === "trace") await onTrace(event.trace);
        else end = event;
      }
    }
    return end ?? turnError("The turn function ended without a reply.");
  } catch (error) {
    return end ?? turnError(error);
  }
}
