import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { lambdaInvoker } from "../../../functions/turn/lambda-invoker";
import { turnError } from "../../../functions/turn/turn-error";

describe("a call to a tool's Lambda, through the SDK", () => {
  let responses: ((response: ServerResponse) => void)[];
  const server = createServer((request, response) =>
    request.resume().on("end", () => responses.shift()!(response)),
  );
  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    process.env.AWS_ENDPOINT_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });
  after((done) => {
    delete process.env.AWS_ENDPOINT_URL;
    server.close(done);
  });

  const succeed = (response: ServerResponse) => response.end("7");
  const fail = (status: number, name: string) => (response: ServerResponse) =>
    response.writeHead(status, { "x-amzn-errortype": name }).end("{}");

  for (const [name, first] of Object.entries({
    "a reset connection": (response) => response.socket.resetAndDestroy(),
    "a server's error": fail(500, "ServiceException"),
  })) {
    it(`is not sent again after ${name}, which is a failure and no time-out`, async () => {
      responses = [first, succeed];
      await assert.rejects(lambdaInvoker()("refund", {}), (error) => turnError(error).code === "failed");
      assert.equal(responses.length, 1);
    });

    it(`is sent again after ${name} if the tool only reads`, async () => {
      responses = [first, succeed];
      assert.equal(await lambdaInvoker()("find", {}, undefined, true), 7);
    });
  }

  it("is sent again after a throttle", async () => {
    responses = [fail(429, "TooManyRequestsException"), succeed];
    assert.equal(await lambdaInvoker()("refund", {}), 7);
  });
});
