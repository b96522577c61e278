/** An input as a form, with a choice of value for each feature. */

import { box, button, html } from "./dom";
import type { Change, Editor } from "./editor";
import { number } from "./words";

function chooser(name: string, labels: string[], choose: (value: number) => void) {
  if (labels.length === 1) return { element: box("hint", "not used"), show() {} };
  if (labels.length === 2 && labels.join("").length <= 12) {
    const buttons = labels.map((label, value) => button(label, () => choose(value)));
    const show = (chosen: number) => {
      for (const [value, own] of buttons.entries()) {
        own.setAttribute("aria-pressed", `${value === chosen}`);
      }
    };
    return { element: box("choices", ...buttons), show };
  }
  const options = labels.map((label) => html("option", {}, label));
  const element = html("select", { "aria-label": `Value of ${name}` }, ...options);
  element.onchange = () => choose(element.selectedIndex);
  const show = (chosen: number) => {
    element.selectedIndex = chosen;
  };
  return { element, show };
}

export function formEditor(
  features: [string, string[]][],
  edit: (changes: Change[]) => void,
): Editor {
  const rows = features.map(([name, labels], feature) => {
    const choice = chooser(name, labels, (value) => edit([[feature, value]]));
    const cell = box("cell");
    const attributes = {
      class: "ew-feature",
      role: "group",
      "aria-label": name,
      "data-feature": feature,
    };
    const title = html("div", { class: "ew-name", title: name }, name);
    return { choice, cell, row: html("div", attributes, title, choice.element, cell) };
  });
  let conditions: string[] = [];
  return {
    element: box("features", ...rows.map(({ row }) => row)),
    show(codes, reason, words, heat) {
      const kept = new Set(reason);
      conditions = words.conditions;
      rows.forEach(({ row, choice, cell }, feature) => {
        row.classList.toggle("ew-kept", kept.has(feature));
        cell.textContent = words.cells[feature];
        row.style.setProperty("--ew-share", `${heat?.[feature] ?? 0}%`);
        choice.show(codes[feature]);
      });
    },
    legend: () => conditions.map((condition) => box("condition", condition)),
    preview: (row) => `Row ${number(row)}`,
  };
}
