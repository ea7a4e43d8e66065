import type * as TypeScript from "typescript";

/** Calls that only hand `this` on: a wrapper's, and those that tsc writes for `async` on an old target. */
const FORWARDS = /(?:\.apply|\.call|__awaiter|__generator|__asyncGenerator)\)?$/;

/** Whether a function reads its own `this`, as a method that was taken off its object does. */
export async function usesThis(source: string): Promise<boolean> {
  if (!/\b(?:this|super)\b/.test(source)) return false;
  const { default: ts } = await import("typescript");

  const reads = (node: TypeScript.Node): boolean => {
    if (node.kind === ts.SyntaxKind.ThisKeyword || node.kind === ts.SyntaxKind.SuperKeyword) return true;
    if (ts.isClassLike(node) || (ts.isFunctionLike(node) && !ts.isArrowFunction(node))) return false;
    if (
      ts.isCallExpression(node) &&
      node.arguments[0]?.getText() === "this" &&
      FORWARDS.test(node.expression.getText())
    ) {
      return reads(node.expression) || node.arguments.slice(1).some(readsInside);
    }
    return readsInside(node);
  };
  const readsInside = (node: TypeScript.Node): boolean => ts.forEachChild(node, reads) ?? false;

  // The source is a function expression or a method. An arrow function has no `this` of its own.
  return [`(${source})`, `({${source}})`].some((text) => {
    const isWhole = (node: TypeScript.Node) =>
      (ts.isFunctionExpression(node) || ts.isMethodDeclaration(node)) && node.getText() === source;
    const find = (node: TypeScript.Node): TypeScript.Node | undefined =>
      isWhole(node) ? node : ts.forEachChild(node, find);
    const whole = find(ts.createSourceFile("callback.js", text, ts.ScriptTarget.Latest, true));
    return whole !== undefined && readsInside(whole);
  });
}
