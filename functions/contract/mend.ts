import type { core, ZodType } from "zod";
import { isRecord } from "../../bedrock/json";
import { fixFor, type Place, type Source } from "./fixes";
import { misnamedFields, unknownKeys } from "./misnamed";
import { type Path, pathName, schemasAt } from "./schema-path";

type Issue = core.$ZodIssue;

export type Mended<Reply> = { reply: Reply; reasons: string[] } | { issues: Issue[] };

/** What a reply is made from, beside the formatter's output. */
export interface Target<Reply> {
  schema: ZodType<Reply>;
  maxDepth: number;
  /** Fields that are not the formatter's to write. */
  given?: object;
}

/** A fix can uncover another fault, such as a number as text in a list as text. */
const ROUNDS = 12;

/** Changes the value, in place, until it fits the schema. If it never does, the issues are the last that it had. */
export async function mend<Reply>(
  target: Target<Reply>,
  value: unknown,
  respelt: number[],
): Promise<Mended<Reply>> {
  const { schema, maxDepth, given } = target;
  const draft = new Draft(schema, value, { maxDepth, respelt: new Set(respelt) });
  let issues: Issue[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    if (isRecord(draft.value)) Object.assign(draft.value, given);
    const misnamed = draft.rename();
    if (misnamed.length > 0) return { issues: misnamed };
    const result = await schema.safeParseAsync(draft.value);
    if (result.success) return { reply: result.data, reasons: draft.reasons };
    issues = result.error.issues;
    if (!draft.fix(issues)) break;
  }
  return { issues };
}

/** Names the field and the kind of fault. Zod's own message can quote the model. */
export function issueReason(schema: ZodType, issue: Issue): string {
  const name = pathName(schema, issue.path);
  if (issue.message === MISNAMED) return `${name} ${MISNAMED}`;
  return `${name} ${issue.code === "invalid_type" ? `is not of type ${issue.expected}` : `fails the schema (${issue.code})`}`;
}

const MISNAMED = "is missing, and a key that the schema lacks may hold its value";

class Draft {
  readonly reasons: string[] = [];
  /** Holds the value, so that the whole of it can be replaced like any part. */
  private readonly holder: unknown[];

  constructor(
    private readonly schema: ZodType,
    value: unknown,
    private readonly source: Source,
  ) {
    this.holder = [value];
  }

  get value(): unknown {
    return this.holder[0];
  }

  /** Gives a field its own name where only the spelling differs. Any other misnamed field is an issue. */
  rename(): Issue[] {
    const misnamed = misnamedFields([this.schema], this.value);
    const unsure = misnamed.filter(({ key }) => key === undefined);
    const sure = misnamed.flatMap(({ path, key }) => (key === undefined ? [] : [{ path, key }]));
    if (sure.length === 0)
      return unsure.map(({ path }) => ({ code: "custom", path: [...path], message: MISNAMED }));
    for (const { path, key } of sure) {
      const parent = this.parentOf(path) as object;
      this.change(path, member(parent, key), "was named in another spelling");
      Reflect.deleteProperty(parent, key);
    }
    return this.rename();
  }

  /** Applies every fix there is, and says whether there was one. */
  fix(issues: Issue[]): boolean {
    // Each is decided before any is made, so that none rests on another's guess.
    const fixes = issues
      .flatMap((one) => this.intended(one))
      .flatMap((issue) => {
        const fix = fixFor(issue, this.placeOf(issue.path));
        return fix ? [{ path: issue.path, ...fix }] : [];
      });
    for (const { path, value, reason } of fixes) this.change(path, value, reason);
    return fixes.length > 0;
  }

  private change(path: Path, value: unknown, reason: string): void {
    const parent = this.parentOf(path);
    if (typeof parent !== "object" || parent === null) return;
    const key = path.at(-1) ?? 0;
    if (value === undefined) Reflect.deleteProperty(parent, key);
    else Reflect.set(parent, key, value);
    this.reasons.push(`${pathName(this.schema, path)} ${reason}`);
  }

  /** A union's issue stands for those of the one option that can be mended, if exactly one can. */
  private intended(issue: Issue): Issue[] {
    if (issue.code !== "invalid_union") return [issue];
    const [option, ...others] = issue.errors
      .map((issues) =>
        issues.flatMap((inner) => this.intended({ ...inner, path: [...issue.path, ...inner.path] })),
      )
      .filter((issues) => issues.every((inner) => fixFor(inner, this.placeOf(inner.path))));
    return option && others.length === 0 ? option : [issue];
  }

  private placeOf(path: Path): Place {
    const parent = this.parentOf(path);
    const around = schemasAt(this.schema, path.slice(0, -1));
    return {
      ...this.source,
      value: member(parent, path.at(-1) ?? 0),
      schemas: schemasAt(this.schema, path),
      isField: isRecord(parent) && !pathName(this.schema, path).endsWith("*"),
      hasKnownKeys: () =>
        isRecord(parent) && Object.keys(parent).length > 0 && unknownKeys(around, parent).length === 0,
    };
  }

  private parentOf(path: Path): unknown {
    return [0, ...path].slice(0, -1).reduce<unknown>(member, this.holder);
  }
}

function member(parent: unknown, key: PropertyKey): unknown {
  return typeof parent === "object" && parent !== null && Object.hasOwn(parent, key)
    ? Reflect.get(parent, key)
    : undefined;
}
