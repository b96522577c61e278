/** The few reasons that cover the most rows. Each leads to its row. */

import { button, html } from "../dom";

export interface Rules {
  headings: string[];
  listed: { row: number; text: string; cells: string[] }[];
}

export function rulesTable({ headings, listed }: Rules, goTo: (row: number) => void): HTMLElement {
  const head = html("tr", {}, ...headings.map((heading) => html("th", {}, heading)));
  const body = listed.map(({ row, text, cells }) => {
    const link = button(text, () => goTo(row));
    return html("tr", {}, ...[link, ...cells].map((cell) => html("td", {}, cell)));
  });
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...body));
}
