import table from "../budget_heatmap/budget_heatmap";
import circuit from "../circuit_view/circuit_view";
import { box, html } from "../dom";
import reasons from "../reason_view/reason_view";
import { type Action, type AnywidgetModel, type Host, widget } from "../view";
import bars from "../weight_bars/weight_bars";
import { number } from "../words";
import { type Confusions, confusionMatrix } from "./confusions";
import { linkPointing } from "./pointing";
import { type Rules, rulesTable } from "./rules";
import { type Point, tradeOff } from "./trade_off";

const PARTS = { reasons, bars, table, circuit };

type PartName = keyof typeof PARTS;

interface State {
  _payload: {
    parts: { name: PartName; title: string; open: boolean }[];
    budgets: number[];
    hasPlot: boolean;
  };
  /** The figures of the budgets that have been fitted so far, from the smallest up. */
  _points: Point[];
  _summary: {
    position: number;
    figures: [value: string, caption: string][];
    rules: Rules | null;
    mistakes: Confusions | null;
    notes: string[];
    hasCircuit: boolean;
  };
  show_circuit: boolean;
}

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

/** The figures of the model on screen, with the slider and the plot if there are several. */
function overview(host: Host<State>): HTMLElement {
  const { budgets, hasPlot } = host.get("_payload");
  const figures = box("figures");
  const budget = html("strong");
  const slider = html("input", {
    type: "range",
    min: 0,
    max: budgets.length - 1,
    "aria-label": "Model budget",
  });

  function showPosition(position: number) {
    slider.value = `${position}`;
    budget.textContent = number(budgets[position]);
  }

  function choose(position: number) {
    showPosition(position);
    host.act({ kind: "budget", budget: budgets[position] });
  }

  slider.oninput = () => choose(slider.valueAsNumber);
  const slides = budgets.length > 1;
  const plot = tradeOff(choose);
  host.follow("_summary", (summary) => {
    const stats = summary.figures.map(([value, caption]) =>
      box("stat", html("strong", {}, value), box("caption", caption)),
    );
    figures.replaceChildren(...stats);
    plot.mark(summary.position);
    if (slides) showPosition(summary.position);
  });

  // The other budgets are fitted one at a time, once the dashboard is on screen.
  let asked = -1;
  host.follow("_points", (points) => {
    if (!slides || points.length === asked) return;
    asked = points.length;
    if (points.length < budgets.length) setTimeout(() => host.prepare({ kind: "measure" }));
    plot.show(points, budgets.length);
  });

  const left = box("grow", figures);
  if (slides) left.prepend(box("slider", box("headline", "Budget ", budget), slider));
  return hasPlot ? box("overview", left, plot.element) : box("overview", left);
}

/** Below the reason: the confusion matrix and the commonest reasons, which lead to their rows. */
function addShortcuts(host: Host<State>, section: HTMLElement) {
  const view = section.querySelector(".ew");
  const act = (detail: Action) => view?.dispatchEvent(new CustomEvent("ew-action", { detail }));
  const browse = (order: string) => act({ kind: "browse", order });
  const goTo = (row: number) => act({ kind: "row", row });
  const panes = box("panes");
  section.append(panes);
  host.follow("_summary", ({ mistakes, rules }) => {
    panes.replaceChildren();
    if (mistakes) panes.append(box("mistakes", confusionMatrix(mistakes, browse)));
    if (rules) panes.append(box("rules", rulesTable(rules, goTo)));
  });
}

/** The kernel lays the circuit out only while it is unfolded. */
function linkFolding(host: Host<State>, section: HTMLDetailsElement) {
  section.ontoggle = () => {
    if (section.open !== host.get("show_circuit")) host.set("show_circuit", section.open);
  };
  host.follow("show_circuit", (isShown) => {
    section.open = isShown;
  });
  host.follow("_summary", ({ hasCircuit }) => {
    section.hidden = !hasCircuit;
  });
}

export default widget<State>("dashboard", (host, root, model) => {
  root.append(overview(host), ...host.status);
  for (const { name, title, open } of host.get("_payload").parts) {
    const section = html("details", {}, html("summary", {}, title));
    section.open = open;
    root.append(section);
    const remove = PARTS[name].render({ model: partOf(model, name), el: section });
    host.signal.addEventListener("abort", remove);
    if (name === "reasons") addShortcuts(host, section);
    if (name === "circuit") linkFolding(host, section);
  }
  const notes = box("notes");
  root.append(notes);
  host.follow("_summary", (summary) => {
    notes.replaceChildren(...summary.notes.map((note) => box("hint", note)));
  });
  linkPointing(root);
});
