import assert from "node:assert/strict";
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CacheStore, digest } from "../../../local/cache/store";
import { Scratch } from "../../tools/checkout";

describe("the cache's store", () => {
  const scratch = new Scratch();
  let env: NodeJS.ProcessEnv;
  let folder: string;
  let store: CacheStore;
  beforeEach(() => {
    env = { XDG_CACHE_HOME: scratch.folder() };
    folder = join(env.XDG_CACHE_HOME!, "bedrock-stages", "compiled");
    store = CacheStore.open(env)!;
    store.set("key", "two\nlines");
  });
  after(() => scratch.remove());

  it("gives a later run what an earlier one stored, from a private folder", () => {
    assert.deepEqual([CacheStore.open(env)?.get("key"), store.get("other")], ["two\nlines", undefined]);
    assert.equal(statSync(folder).mode & 0o777, 0o700);
  });

  it("ignores an entry that is cut, changed, empty or another key's, and replaces it", () => {
    const file = join(folder, digest("key"));
    const whole = readFileSync(file, "utf8");
    store.set("other", "text");
    const others = readFileSync(join(folder, digest("other")), "utf8");
    for (const damaged of [whole.slice(0, -1), whole.replace("two", "six"), "", others]) {
      writeFileSync(file, damaged);
      assert.equal(store.get("key"), undefined);
    }
    store.set("key", "again");
    assert.equal(store.get("key"), "again");
  });

  it("carries on when its folder is removed", () => {
    rmSync(folder, { recursive: true });
    store.set("key", "lost");
    assert.equal(store.get("key"), undefined);
  });

  it("is not used when others could write to it, or when it is off", () => {
    assert.equal(CacheStore.open({ ...env, BEDROCK_STAGES_CACHE: "off" }), undefined);
    chmodSync(folder, 0o777);
    assert.equal(CacheStore.open(env), undefined);
  });

  it("drops entries past its size", () => {
    truncateSync(join(folder, digest("key")), 300_000_001);
    rmSync(join(folder, ".pruned"));
    store.set("new", "text");
    assert.ok(!readdirSync(folder).includes(digest("key")));
  });
});
