import { agent, aliasOf } from "../agents";
import { describeRule } from "./cases";

describeRule("stale-alias", {
  valid: {
    "no alias": agent([]),
    "a pinned alias": agent([], { aliases: [aliasOf({ routes: ["1"] })] }),
    "one that follows the agent": agent([], { aliases: [aliasOf({ followsAgent: true })] }),
  },
  invalid: {
    "one that never changes": [
      agent([], { aliases: [aliasOf({ routes: ["1"] }), aliasOf()] }),
      "aliases.1",
      /alias live .*Put a hash/,
    ],
    "a route with no version at preview, whatever the description": [
      agent([], { preview: true, aliases: [aliasOf({ routes: [undefined], followsAgent: true })] }),
      "aliases.0",
      /Give it a version.*or remove/,
    ],
  },
});
