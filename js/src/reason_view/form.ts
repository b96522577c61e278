/** An input as a form: a choice of value for each feature, or a box for its number. */

import { unpack } from "../arrays";
import { box, button, html, textBox } from "../dom";
import type { Action } from "../view";
import { number } from "../words";
import type { Editor, EditorFrame } from "./editor";

export interface Field {
  name: string;
  /** Null for a number or a date, which is typed. */
  choices: string[] | null;
}

export interface FormFrame extends EditorFrame {
  /** The text in each typed field. */
  numbers: string[];
  /** What stands beside each field: the row's own number, or the range that the proof covers. */
  cells: string[];
}

interface Control {
  element: HTMLElement;
  show(value: number, text: string): void;
}

const MOST_CHARACTERS_ON_BUTTONS = 12;

function toggle(labels: string[], choose: (value: number) => void): Control {
  const buttons = labels.map((label, value) => button(label, () => choose(value)));
  return {
    element: box("choices", ...buttons),
    show(chosen) {
      for (const [value, choice] of buttons.entries()) {
        choice.setAttribute("aria-pressed", `${value === chosen}`);
      }
    },
  };
}

function menu(name: string, labels: string[], choose: (value: number) => void): Control {
  const options = labels.map((label) => html("option", {}, label));
  const element = html("select", { "aria-label": `Value of ${name}` }, ...options);
  element.onchange = () => choose(element.selectedIndex);
  return {
    element,
    show(chosen) {
      element.selectedIndex = chosen;
    },
  };
}

function typed(name: string, enter: (text: string) => void): Control {
  const element = textBox(`Value of ${name}`, enter);
  element.placeholder = "missing";
  return {
    element,
    show(_, text) {
      // The answer to an edit of another field may arrive while the user types in this one.
      const isBeingTyped = element.matches(":focus") && element.value !== element.defaultValue;
      if (isBeingTyped) return;
      element.defaultValue = text;
      if (element.value !== text) element.value = text;
    },
  };
}

function controlOf({ name, choices }: Field, feature: number, act: (action: Action) => void) {
  if (!choices) return typed(name, (text) => act({ kind: "type", feature, text }));
  if (choices.length === 1) return { element: box("hint", "not used"), show() {} };
  const choose = (value: number) => act({ kind: "draw", changes: [[feature, value]] });
  const isShort = choices.length === 2 && choices.join("").length <= MOST_CHARACTERS_ON_BUTTONS;
  return isShort ? toggle(choices, choose) : menu(name, choices, choose);
}

export function formEditor(fields: Field[], act: (action: Action) => void): Editor<FormFrame> {
  const rows = fields.map((field, feature) => {
    const { name } = field;
    const control: Control = controlOf(field, feature, act);
    const cell = box("cell");
    const title = html("div", { class: "ew-name", title: name }, name);
    const attributes = {
      class: "ew-feature",
      role: "group",
      "aria-label": name,
      "data-feature": feature,
    };
    return { control, cell, row: html("div", attributes, title, control.element, cell) };
  });
  return {
    element: box("features", ...rows.map(({ row }) => row)),
    hint: "Edit any value",
    buttons: [],
    show(frame) {
      const codes = unpack(frame.codes);
      const kept = new Set(unpack(frame.reason));
      const heat = frame.heat && unpack(frame.heat);
      rows.forEach(({ row, control, cell }, feature) => {
        row.classList.toggle("ew-kept", kept.has(feature));
        row.style.setProperty("--ew-share", `${heat?.[feature] ?? 0}%`);
        cell.textContent = frame.cells[feature];
        control.show(codes[feature], frame.numbers[feature]);
      });
    },
    legend: (frame) => frame.conditions.map((condition) => box("condition", condition)),
    previews: (frame) => frame.examples.map((row) => `Row ${number(row)}`),
  };
}
