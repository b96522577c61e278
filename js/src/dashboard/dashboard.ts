import table from "../budget_heatmap/budget_heatmap";
import circuit from "../circuit_view/circuit_view";
import { box, html } from "../dom";
import reasons from "../reason_view/reason_view";
import { type Action, type AnywidgetModel, type Host, widget } from "../view";
import bars from "../weight_bars/weight_bars";
import { confusionMatrix, markCell } from "./confusions";
import { overview } from "./overview";
import { linkPointing } from "./pointing";
import { rulesTable } from "./rules";
import type { PartName, State } from "./state";

const PARTS = { reasons, bars, table, circuit };

/** One view's share of the dashboard's state. */
function partOf(model: AnywidgetModel, part: PartName): AnywidgetModel {
  const event = (name: string) => name.replace(":", `:${part}:`);
  return {
    get: (key) => model.get(`${part}:${key}`),
    set: (key, value) => model.set(`${part}:${key}`, value),
    save_changes: () => model.save_changes(),
    on: (name, listener) => model.on(event(name), listener),
    off: (name, listener) => model.off(event(name), listener),
    send: (message) => model.send({ ...message, part }),
  };
}

/** The reason, with the confusion matrix and the commonest reasons, which lead to their rows. */
function mountReasons(host: Host<State>, model: AnywidgetModel, section: HTMLElement) {
  const layout = box("reasoning");
  section.append(layout);
  host.signal.addEventListener("abort", reasons.render({ model, el: layout }));
  const view = layout.querySelector(".ew");
  const act = (detail: Action) => view?.dispatchEvent(new CustomEvent("ew-action", { detail }));
  const browse = (order: string) => act({ kind: "browse", order });
  const goTo = (row: number) => act({ kind: "row", row });
  const matrix = box("mistakes");
  const list = box("rules");
  layout.append(box("shortcuts", matrix, list));

  function markBrowsed() {
    const frame = model.get("_frame") as { browse: string; isOutside: boolean };
    markCell(matrix, frame.isOutside ? null : frame.browse);
  }

  function draw() {
    const { mistakes, rules } = host.get("_summary");
    matrix.replaceChildren(...(mistakes ? [confusionMatrix(mistakes, browse)] : []));
    list.replaceChildren(...(rules ? [rulesTable(rules, goTo)] : []));
    markBrowsed();
  }

  model.on("change:_frame", markBrowsed);
  host.signal.addEventListener("abort", () => model.off("change:_frame", markBrowsed));
  host.on("_summary", draw);
  draw();
}

/** A folded view is not drawn, so it costs a slider step nothing. */
function mountWhileOpen(
  name: PartName,
  model: AnywidgetModel,
  section: HTMLDetailsElement,
  signal: AbortSignal,
) {
  const body = html("div");
  section.append(body);
  let remove: (() => void) | null = null;

  function update() {
    if (section.open && !signal.aborted) {
      remove ??= PARTS[name].render({ model, el: body });
    } else {
      remove?.();
      remove = null;
      body.replaceChildren();
    }
  }

  section.addEventListener("toggle", update);
  signal.addEventListener("abort", update);
  update();
}

function rememberFolding(
  host: Host<State>,
  section: HTMLDetailsElement,
  name: PartName,
  startsOpen: boolean,
) {
  const wasOpen = () => host.get("_unfolded")[name] ?? startsOpen;
  section.open = wasOpen();
  section.ontoggle = () => {
    if (section.open === wasOpen()) return;
    host.set("_unfolded", { ...host.get("_unfolded"), [name]: section.open });
  };
}

/** The kernel lays the circuit out only while it is unfolded. */
function linkFolding(host: Host<State>, section: HTMLDetailsElement) {
  let isOpen = host.get("show_circuit");
  section.open = isOpen;
  section.ontoggle = () => {
    if (section.open === isOpen) return;
    isOpen = section.open;
    // As an action, this fades the old circuit until the kernel has laid out the current one.
    if (host.isLive) host.act({ kind: "circuit", open: isOpen });
  };
  host.follow("show_circuit", (isShown) => {
    // A click that has not been reported yet must not be undone.
    if (section.open !== isOpen) return;
    isOpen = isShown;
    section.open = isShown;
  });
  host.follow("_summary", ({ hasCircuit }) => {
    section.hidden = !hasCircuit;
  });
}

export default widget<State>("dashboard", (host, root, model) => {
  const sections = box("sections");
  const notes = box("notes");
  root.append(overview(host), ...host.status, sections);
  for (const { name, title, open } of host.get("_payload").parts) {
    const section = html("details", {}, html("summary", {}, title));
    sections.append(section);
    if (name === "circuit") linkFolding(host, section);
    else rememberFolding(host, section, name, open);
    if (name === "reasons") mountReasons(host, partOf(model, name), section);
    else mountWhileOpen(name, partOf(model, name), section, host.signal);
    if (name === "table") {
      host.follow("_summary", ({ alternatives }) => {
        section.hidden = Boolean(alternatives?.number);
      });
    }
  }
  sections.append(notes);
  host.follow("_summary", (summary) => {
    notes.replaceChildren(...summary.notes.map((note) => box("hint", note)));
  });
  linkPointing(root);
});
