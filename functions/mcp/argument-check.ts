import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import type { ArgumentCheck } from "../tool/settings";
import type { PinnedTool } from "./pinned-tool";

/** Checks arguments against a pinned schema. It throws if that is no schema that can be applied. */
export function argumentCheck({ inputSchema }: PinnedTool): ArgumentCheck {
  // A validator keeps schemas by their `$id`, which two tools may share.
  const validate = new AjvJsonSchemaValidator().getValidator(inputSchema);
  return {
    safeParseAsync(input) {
      const { valid, errorMessage = "" } = validate(input);
      const issues = errorMessage.split(/(?:^|, )data(?=[/ ])/).flatMap((problem) => {
        const [, pointer, message = ""] = /^(\S*) (.*)/s.exec(problem) ?? [];
        return pointer === undefined ? [] : [{ path: (pointer.slice(1) || "arguments").split("/"), message }];
      });
      return Promise.resolve(valid ? { success: true, data: input } : { success: false, error: { issues } });
    },
  };
}
