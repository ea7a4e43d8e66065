import { UNKNOWN } from "../../../policies/description";
import { agent, aliasOf } from "../agents";
import { describeRule } from "./cases";

const having = (properties: Record<string, unknown>) => agent([], properties);
const askUser = (more = {}) =>
  having({
    actionGroups: [{ actionGroupName: "ask", parentActionGroupSignature: "AMAZON.UserInput", ...more }],
  });

describeRule("invalid-property", {
  valid: {
    "the lower limits": having({
      agentName: "a",
      instruction: "x".repeat(40),
      idleSessionTTLInSeconds: "60",
    }),
    "the upper limits": having({
      agentName: "a-".repeat(100),
      description: "😀".repeat(200),
      instruction: "x\n".repeat(10_000),
      idleSessionTTLInSeconds: 5400,
      memoryConfiguration: { storageDays: 365 },
    }),
    "unknown values": having({ agentName: UNKNOWN, instruction: UNKNOWN, idleSessionTTLInSeconds: UNKNOWN }),
    "a short instruction on Converse": having({ runtime: "converse", instruction: "Help." }),
    "a built-in group as Terraform's state holds it": askUser({
      description: "",
      actionGroupExecutor: [],
      apiSchema: [{ payload: null, s3: [] }],
    }),
  },
  invalid: {
    "a space in a name": [having({ agentName: "order support" }), "agentName", /letters and digits/],
    "two hyphens in a row": [having({ agentName: "dev--support" }), "agentName", /at most one/],
    "a long description": [having({ description: "x".repeat(201) }), "description", /1 to 200/],
    "a short instruction": [having({ instruction: "x".repeat(39) }), "instruction", /40 to 20,000/],
    "a long instruction": [having({ instruction: "x".repeat(20_001) }), "instruction", /40 to 20,000/],
    "a long session": [having({ idleSessionTTLInSeconds: 5401 }), "idleSessionTTLInSeconds", /60 to 5400/],
    "a long memory": [having({ memoryConfiguration: { storageDays: 366 } }), "storageDays", /0 to 365/],
    "a mode that does not exist": [
      having({ agentCollaboration: "ENABLED" }),
      "agentCollaboration",
      /SUPERVISOR/,
    ],
    "a dot in an alias's name": [
      having({ aliases: [aliasOf({ agentAliasName: "v1.2" })] }),
      "aliases.0.agentAliasName",
      /of the alias live/,
    ],
    "a described built-in group": [askUser({ description: "Asks" }), "actionGroups.0", /built-in/],
    "a built-in group with an executor": [
      askUser({ actionGroupExecutor: { lambda: "arn" } }),
      "actionGroups.0",
      /built-in/,
    ],
  },
});
