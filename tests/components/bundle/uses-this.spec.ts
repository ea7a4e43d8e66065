import assert from "node:assert/strict";
import { serializeCallback } from "../../../components/bundle/serialize";
import { usesThis } from "../../../components/bundle/uses-this";

describe("a callback that is a method", () => {
  class Orders {
    prefix = "order-";
    find({ id }) {
      return this.prefix + id;
    }
    echo({ id }) {
      return `this is ${id}`;
    }
  }

  it("is refused if it uses `this`", () =>
    assert.rejects(serializeCallback("Tool", new Orders().find), /Tool uses `this`.*fromModule/));

  it("is deployed if it does not", async () =>
    assert.match(await serializeCallback("Tool", new Orders().echo), /this is/));

  const sources: [string, boolean][] = [
    ["async find(ids) { return ids.map((id) => this.prefix + id); }", true],
    ["function ({ id = this.last }) { return id; }", true],
    ["find() { return __awaiter(this, void 0, void 0, function* () { return this.prefix; }); }", true],
    ["find() { return __awaiter(this, void 0, void 0, function* () { return 1; }); }", false],
    ["function (...args) { return inner.apply(this, args); }", false],
    ["find() { return { n: 1, get() { return this.n; } }.get(); /* this */ }", false],
    ["() => function () { return this; }", false],
  ];
  for (const [source, uses] of sources) {
    it(`${uses ? "uses" : "does not use"} its own in ${source}`, async () =>
      assert.equal(await usesThis(source), uses));
  }
});
