import { UNKNOWN } from "../../../policies/description";
import { agent } from "../agents";
import { describeRule } from "./cases";

const prepared = (properties: object) => agent([], { prepares: true, ...properties });

describeRule("cannot-be-prepared", {
  valid: {
    "an incomplete agent that is not prepared": agent([], {
      instruction: null,
      agentCollaboration: "SUPERVISOR",
    }),
    "unknown values": prepared({
      instruction: UNKNOWN,
      agentCollaboration: "SUPERVISOR",
      agentCollaborators: UNKNOWN,
    }),
    "a supervisor that lists a collaborator": prepared({
      agentCollaboration: "SUPERVISOR",
      agentCollaborators: [{}],
    }),
  },
  invalid: {
    "no instruction": [prepared({ instruction: null }), "instruction", /no instruction/],
    "a lone supervisor": [
      prepared({ agentCollaboration: "SUPERVISOR_ROUTER" }),
      "agentCollaboration",
      /prepare_agent to false/,
    ],
  },
});
