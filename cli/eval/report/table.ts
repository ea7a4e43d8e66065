import { oneLine, styled } from "../../report/terminal";

export function table(heading: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const cells = [heading, ...rows].map((row) => row.map((cell) => oneLine(cell, 70)));
  const widths = heading.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const lines = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  return lines.map((line, index) => (index === 0 ? styled("dim", line) : line));
}
