import assert from "node:assert/strict";
import { stackIn } from "../../released/checkout";
import { assertNoneLost, fixture } from "../../released/fixture";
import { compile, flagsOf, PROGRAM, rulesOf, urnsOf } from "../../released/names";
import { ROOT } from "../../support/command";

/** With no alias and no callback, a Converse agent parses in process. These held no data, and served only that. */
const RETIRED = /::converse-draft-(parser|loop-parts)$/;

describe("a program written against the release", () => {
  const released = fixture("names");
  let compiled: ReturnType<typeof compile>;
  before(() => void (compiled = compile(ROOT)));

  it("compiles", () => assert.equal(compiled.faults, ""));

  it("finds every export, with every member", () => assertNoneLost(compiled.exports, released.exports));

  it("finds every flag", async () => assertNoneLost(await flagsOf(ROOT), released.flags));

  it("finds every rule", async () => assertNoneLost(await rulesOf(ROOT), released.rules));

  it("is accepted with every argument, and keeps its URNs on both runtimes", async () => {
    const kept = fixture("urns").program.filter((urn) => !RETIRED.test(urn));
    assertNoneLost(urnsOf((await stackIn(ROOT, PROGRAM)).stack), kept);
  });
});
