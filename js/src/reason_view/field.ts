/** The controls of one feature in a form: a box for its number, a choice of value, or both. */

import { box, button, html, needsKernel, textBox } from "../dom";
import type { Action } from "../view";

export interface Field {
  name: string;
  /** Null for a number or a date that the model reads whole. */
  choices: string[] | null;
  isTyped: boolean;
}

export interface Control {
  element: HTMLElement;
  show(value: number, text: string): void;
}

const MOST_CHARACTERS_ON_BUTTONS = 12;

function toggle(labels: string[], choose: (value: number) => void): Control {
  const buttons = labels.map((label, value) => needsKernel(button(label, () => choose(value))));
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
  const element = needsKernel(html("select", { "aria-label": `Value of ${name}` }, ...options));
  element.onchange = () => choose(element.selectedIndex);
  return {
    element,
    show(chosen) {
      element.selectedIndex = chosen;
    },
  };
}

function typed(label: string, placeholder: string, enter: (text: string) => void): Control {
  const element = needsKernel(textBox(label, enter));
  element.placeholder = placeholder;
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

export function controlsOf(field: Field, feature: number, act: (action: Action) => void) {
  const { name, choices, isTyped } = field;
  const enter = (text: string) => act({ kind: "type", feature, text });
  const choose = (value: number) => act({ kind: "draw", changes: [[feature, value]] });
  if (!choices) return [typed(`Value of ${name}`, "missing", enter)];
  if (choices.length === 1) return [{ element: box("hint", "not used"), show() {} }];
  if (isTyped) return [typed(`Number for ${name}`, "", enter), menu(name, choices, choose)];
  const isShort = choices.length === 2 && choices.join("").length <= MOST_CHARACTERS_ON_BUTTONS;
  return [isShort ? toggle(choices, choose) : menu(name, choices, choose)];
}
