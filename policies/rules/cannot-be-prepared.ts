import { isGiven, isSupervisor, known, UNKNOWN } from "../description";
import type { Rule } from "../rule";

/** A warning, because an agent that already exists may have been given what its file lacks. */
export const cannotBePrepared: Rule = {
  name: "cannot-be-prepared",
  severity: "warning",
  description: "An agent that is prepared when created is complete by then.",
  *check({ agent }) {
    const { prepares, instruction, agentCollaboration, agentCollaborators } = agent;
    if (!prepares) return;
    if (instruction !== UNKNOWN && !isGiven(instruction, agent)) {
      yield {
        at: ["instruction"],
        problem: "it has no instruction, so preparing it will fail when it is created.",
        fix: "Give it an instruction of at least 40 characters.",
      };
    }
    // A collaborator that is a resource of its own comes after the agent, which is too late.
    const hasOwn =
      agentCollaborators === UNKNOWN || agentCollaborators?.some((each) => !known(each)?.resource);
    if (isSupervisor(agentCollaboration) && !hasOwn) {
      yield {
        at: ["agentCollaboration"],
        problem: "a supervisor has no collaborator yet when it is created, so preparing it will fail.",
        fix: "In the aws provider, set prepare_agent to false, since each collaborator prepares it. Elsewhere, list its agentCollaborators.",
      };
    }
  },
};
