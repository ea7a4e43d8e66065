import { isRecord } from "../../bedrock/json";
import { type Pins, visibleJson } from "../../components/mcp/pin-file";
import type { PinnedTool } from "../../functions/mcp/pinned-tool";
import { printable, styled } from "../report/terminal";

/** Each tool that was added, changed or removed, with its old and new values in full. Empty when none was. */
export function changesText(before: Pins, after: Pins): string {
  const servers = [...new Set([...before.keys(), ...after.keys()])].sort();
  const changes = servers.flatMap((server) => {
    const [old = [], now = []] = [before.get(server), after.get(server)];
    const names = [...new Set([...old, ...now].map(({ name }) => name))].sort();
    return names.flatMap((name) => {
      const [was, is] = [old, now].map((tools) => tools.find((tool) => tool.name === name));
      const lines = is ? changedLines(was, is) : [];
      const change = is ? (was ? "changed" : "added") : "removed";
      return is && lines.length === 0 ? [] : [printable(`${server}: ${name} ${change}`), ...lines].join("\n");
    });
  });
  return changes.join("\n\n");
}

function changedLines(was: PinnedTool | undefined, is: PinnedTool): string[] {
  const [old, now] = [new Map(was && valuesOf(was)), new Map(valuesOf(is))];
  return [...new Set([...now.keys(), ...old.keys()])]
    .filter((path) => old.get(path) !== now.get(path))
    .flatMap((path) => [
      ...(old.has(path) ? [styled("red", `  - ${path}: ${old.get(path) ?? ""}`)] : []),
      ...(now.has(path) ? [styled("green", `  + ${path}: ${now.get(path) ?? ""}`)] : []),
    ]);
}

function valuesOf({ name, ...rest }: PinnedTool): [path: string, json: string][] {
  return Object.entries(rest).flatMap(([key, value]) => leaves(key, value));
}

function leaves(path: string, value: unknown): [path: string, json: string][] {
  const hasParts = isRecord(value) || (Array.isArray(value) && value.some(isRecord));
  const members = hasParts ? Object.entries(value) : [];
  if (members.length === 0) return [[path, visibleJson(value)]];
  const step = (key: string) =>
    Array.isArray(value) ? `[${key}]` : /^[\w$-]+$/.test(key) ? `.${key}` : `[${visibleJson(key)}]`;
  return members.flatMap(([key, member]) => leaves(path + step(key), member));
}
