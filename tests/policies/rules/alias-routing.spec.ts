import { UNKNOWN } from "../../../policies/description";
import { agent, aliasOf } from "../agents";
import { describeRule } from "./cases";

const routed = (...routes: unknown[]) => agent([], { aliases: [aliasOf({ routes, followsAgent: true })] });
const supervising = (path: string) =>
  agent([], {
    agentCollaborators: [{ agentDescriptor: { aliasArn: `arn:aws:bedrock:us-east-1:123456789012:${path}` } }],
  });

describeRule("alias-routing", {
  valid: {
    "no route": routed(),
    "a numbered version": routed("10"),
    "an unknown version": routed(UNKNOWN),
    "a collaborator's own alias": supervising("agent-alias/AGENT12345/ALIAS12345"),
  },
  invalid: {
    "no version": [routed(undefined), "aliases.0", /no version.*Give it a version.*or remove/],
    "the draft": [routed("DRAFT"), "aliases.0", /routes to DRAFT/],
    "a word": [routed("latest"), "aliases.0", /no number/],
    "version 0": [routed("0"), "aliases.0", /no number/],
    "two routes": [routed("1", "2"), "aliases.0", /several routes/],
    "a collaborator's draft": [supervising("agent-alias/AGENT12345/TSTALIASID"), "aliasArn", /draft's alias/],
    "a collaborator with no alias": [supervising("agent/AGENT12345"), "aliasArn", /agent's own ARN/],
  },
});
