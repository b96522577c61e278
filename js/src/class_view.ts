/** The choice of class, where a neuron has more than two. The kernel answers with a payload. */

import { html, needsKernel } from "./dom";
import type { Host } from "./view";

export interface PerClass {
  _class_names: string[];
  class_index: number;
}

export function classChooser(host: Host<PerClass>): HTMLElement[] {
  const options = host.get("_class_names").map((name) => html("option", {}, name));
  if (!options.length) return [];
  const select = html("select", { class: "ew-class", "aria-label": "Class" }, ...options);
  select.onchange = () => host.act({ kind: "class", index: select.selectedIndex });
  host.follow("class_index", (index) => {
    select.selectedIndex = index;
  });
  return [html("label", {}, "Class", needsKernel(select))];
}
