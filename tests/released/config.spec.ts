import { parseNewsConfig } from "../../news/config";
import { readConfigs } from "./config";
import { assertKept, fixture } from "./fixture";

describe("the stack's config, as released", () => {
  it("keeps every key and default", () => assertKept(readConfigs(parseNewsConfig), fixture("config")));
});
