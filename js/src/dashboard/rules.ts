/** The few reasons that cover the most rows. Each leads to its row. */

import { button, html } from "../dom";

export interface Rules {
  title: string;
  headings: string[];
  /** In a snapshot they lead to no row. */
  listed: { row: number | null; text: string; cells: string[] }[];
}

export function rulesTable(rules: Rules, goTo: (row: number) => void): HTMLElement {
  const { title, headings, listed } = rules;
  const head = html("tr", {}, ...headings.map((heading) => html("th", {}, heading)));
  const body = listed.map(({ row, text, cells }) => {
    const link = row === null ? text : button(text, () => goTo(row));
    const named = cells.map((cell) => html("div", { class: "ew-name", title: cell }, cell));
    return html("tr", {}, ...[link, ...named].map((cell) => html("td", {}, cell)));
  });
  const caption = html("caption", {}, html("strong", {}, title));
  return html("table", {}, caption, html("thead", {}, head), html("tbody", {}, ...body));
}
