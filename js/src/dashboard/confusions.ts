/** The confusion matrix. Each cell leads to its rows. */

import { button, html, needsKernel } from "../dom";
import { counted, number } from "../words";

export interface Confusions {
  title: string;
  classes: string[];
  short: string[];
  counts: number[][];
  orders: string[][];
}

/** Mark the cell whose rows are being browsed, and no other. */
export function markCell(matrix: HTMLElement, order: string | null): void {
  for (const cell of matrix.querySelectorAll("button")) {
    if (cell.value === order) cell.setAttribute("aria-current", "true");
    else cell.removeAttribute("aria-current");
  }
}

export function confusionMatrix(data: Confusions, browse: (order: string) => void): HTMLElement {
  const { title, classes, short, counts, orders } = data;
  const most = Math.max(1, ...counts.flatMap((row, i) => row.filter((_, j) => i !== j)));
  const name = (i: number, scope: string) =>
    html("th", { scope, title: classes[i] }, html("div", { class: "ew-name" }, short[i]));

  function cell(count: number, i: number, j: number) {
    if (!count) return html("td");
    const label = `${orders[i][j]}: ${counted(count, "row")}`;
    const link = button(number(count), () => browse(orders[i][j]), label);
    link.value = orders[i][j];
    if (i === j) link.className = "ew-right";
    else link.style.setProperty("--ew-share", `${12 + (48 * count) / most}%`);
    return html("td", {}, needsKernel(link));
  }

  const head = html("tr", {}, html("td"), ...classes.map((_, i) => name(i, "col")));
  const upright = classes.length > 3 && classes.some((text) => text.length > 3);
  head.classList.toggle("ew-upright", upright);
  const body = counts.map((row, i) =>
    html("tr", {}, name(i, "row"), ...row.map((count, j) => cell(count, i, j))),
  );
  const key = html("div", { class: "ew-hint" }, "Labels down, predictions across");
  const caption = html("caption", {}, html("strong", {}, title), key);
  return html("table", {}, caption, html("thead", {}, head), html("tbody", {}, ...body));
}
