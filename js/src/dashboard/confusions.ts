/** The confusion matrix. Each cell leads to its rows. */

import { button, html } from "../dom";
import { counted, number } from "../words";

export interface Confusions {
  title: string;
  classes: string[];
  counts: number[][];
  orders: string[][];
}

export function confusionMatrix(data: Confusions, browse: (order: string) => void): HTMLElement {
  const { title, classes, counts, orders } = data;
  const most = Math.max(1, ...counts.flatMap((row, i) => row.filter((_, j) => i !== j)));
  const name = (text: string, scope: string) =>
    html("th", { scope, title: text }, html("div", { class: "ew-name" }, text));

  function cell(count: number, i: number, j: number) {
    if (!count) return html("td");
    const label = `${orders[i][j]}: ${counted(count, "row")}`;
    const link = button(number(count), () => browse(orders[i][j]), label);
    if (i === j) link.className = "ew-right";
    else link.style.setProperty("--ew-share", `${12 + (48 * count) / most}%`);
    return html("td", {}, link);
  }

  const head = html("tr", {}, html("td"), ...classes.map((text) => name(text, "col")));
  const upright = classes.length > 3 && classes.some((text) => text.length > 3);
  head.classList.toggle("ew-upright", upright);
  const body = counts.map((row, i) =>
    html("tr", {}, name(classes[i], "row"), ...row.map((count, j) => cell(count, i, j))),
  );
  const key = html("div", { class: "ew-hint" }, "Labels down, predictions across");
  const caption = html("caption", {}, html("strong", {}, title), key);
  return html("table", {}, caption, html("thead", {}, head), html("tbody", {}, ...body));
}
