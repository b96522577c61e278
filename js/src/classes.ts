import { html, waiting } from "./dom";
import type { Host } from "./host";

export interface PerClass {
  _class_names: string[];
  class_index: number;
}

/** The choice of class, where a neuron has more than two. The kernel answers with a payload. */
export function classChooser(host: Host<PerClass>, root: HTMLElement): HTMLElement[] {
  const options = host.get("_class_names").map((name) => html("option", {}, name));
  const select = html("select", { class: "ew-class", "aria-label": "Class" }, ...options);
  select.selectedIndex = host.get("class_index");
  select.onchange = () => {
    root.setAttribute("aria-busy", "true");
    host.set("class_index", select.selectedIndex);
  };
  return options.length ? [html("label", {}, "Class", select), waiting()] : [];
}
