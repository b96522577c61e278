/** Text only ever enters the page as text nodes and attribute values, never as markup. */

import { clamp } from "./arrays";

type Attributes = Record<string, string | number>;
type Child = Node | string;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function box(name: string, ...children: Child[]): HTMLDivElement {
  return html("div", { class: `ew-${name}` }, ...children);
}

export function button(text: string, onClick: () => void, label?: string): HTMLButtonElement {
  const named: Attributes = label ? { "aria-label": label, title: label } : {};
  const element = html("button", { type: "button", ...named }, text);
  element.onclick = onClick;
  return element;
}

export const NEEDS_KERNEL = "This needs a running kernel.";

/** Mark a control whose answer only the kernel can give. A snapshot shows it as disabled. */
export function needsKernel<E extends Element>(control: E): E {
  control.setAttribute("data-needs-kernel", "");
  return control;
}

/** Keep the marked controls disabled, whatever the view adds or enables later. */
export function disableKernelControls(root: HTMLElement, signal: AbortSignal): void {
  const observer = new MutationObserver(() => {
    for (const control of root.querySelectorAll("[data-needs-kernel]")) {
      control.setAttribute("title", NEEDS_KERNEL);
      if ("disabled" in control) control.toggleAttribute("disabled", true);
      else control.setAttribute("aria-disabled", "true");
    }
  });
  observer.observe(root, { subtree: true, childList: true, attributeFilter: ["disabled"] });
  signal.addEventListener("abort", () => observer.disconnect());
}

function onCommit(input: HTMLInputElement, commit: () => void): void {
  input.onchange = commit;
  // JupyterLab cancels the change event that Enter would cause.
  input.onkeydown = (event) => {
    if (event.key === "Enter") commit();
  };
}

/** A box for a whole number, which is brought within its bounds when entered. */
export function numberBox(label: string, min: number, max: number, onEnter: (n: number) => void) {
  const input = html("input", { type: "number", min, max, "aria-label": label });
  onCommit(input, () => {
    input.valueAsNumber = clamp(Math.round(input.valueAsNumber) || min, min, max);
    onEnter(input.valueAsNumber);
  });
  return input;
}

/** A sentence in which every second part is stressed. */
export function sentence(parts: string[]): Child[] {
  return parts.map((part, i) => (i % 2 ? html("strong", {}, part) : part));
}

/** One entry of a legend. */
export function key(kind: string, text: string): HTMLElement {
  return html("span", { class: "ew-key" }, html("i", { class: `ew-swatch-${kind}` }), text);
}

/** Where a pointer is within an element, from 0 to 1 across and down. */
export function fractionOf(element: Element, event: MouseEvent): [number, number] {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height];
}

export interface Tooltip {
  show(event: MouseEvent, title: string, ...lines: string[]): void;
  hide(): void;
}

/** A note beside the pointer. It stays inside `root`, since notebooks clip their outputs. */
export function tooltip(root: HTMLElement): Tooltip {
  const note = html("div", { class: "ew-tooltip", role: "tooltip", hidden: "" });
  root.append(note);
  const beside = (pointer: number, size: number, room: number) =>
    `${Math.max(0, pointer + 14 + size > room ? pointer - 14 - size : pointer + 14)}px`;
  return {
    show(event, title, ...lines) {
      note.replaceChildren(html("strong", {}, title), ...lines.map((l) => html("div", {}, l)));
      note.hidden = false;
      const { left, top, width, height } = root.getBoundingClientRect();
      note.style.left = beside(event.clientX - left, note.offsetWidth, width);
      note.style.top = beside(event.clientY - top, note.offsetHeight, height);
    },
    hide() {
      note.hidden = true;
    },
  };
}

/** A box for text, which is passed on when it is entered, if it differs from `defaultValue`. */
export function textBox(label: string, onEnter: (text: string) => void): HTMLInputElement {
  const input = html("input", { type: "text", "aria-label": label, spellcheck: "false" });
  onCommit(input, () => {
    if (input.value === input.defaultValue) return;
    input.defaultValue = input.value;
    onEnter(input.value);
  });
  return input;
}
