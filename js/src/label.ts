/** A feature's name or a condition on it, which loses part of the name if it must be cut. */

import { html } from "./dom";

/** Such as "3 <= age < 40" or "port in {C, Q}". `shorten` in drawing.py splits them alike. */
const CONDITION =
  /^([-\d][-+:.\deT ]* <=? )?(.+?)( (?:[<>]=? [-\d]|!?= |(?:not )?in \{|is (?:not )?missing$|is o(?:n|ff)$).*)$/s;

export function label(text: string): HTMLDivElement {
  const element = html("div", { class: "ew-name", title: text }, text);
  const parts = CONDITION.exec(text);
  if (!parts) return element;
  const [, bound = "", name, test] = parts;
  element.classList.add("ew-label");
  element.replaceChildren(
    html("span", { class: "ew-label-bound" }, bound),
    html("span", { class: "ew-label-name" }, name),
    html("span", { class: "ew-label-test" }, test),
  );
  return element;
}
