/** The top of a dashboard: the figures of the model on screen, and the choice of model. */

import { box, button, html, needsKernel } from "../dom";
import type { Host } from "../view";
import { number } from "../words";
import type { State } from "./state";
import { tradeOff } from "./trade_off";

/** Steps through the near-best cards of the budget on screen. */
function alternativesStepper(host: Host<State>): HTMLElement {
  let shown = 0;
  let count = 0;
  function step(by: number) {
    shown = Math.max(0, Math.min(shown + by, count));
    host.act({ kind: "alternative", number: shown });
  }
  const previous = needsKernel(button("‹", () => step(-1), "Previous card"));
  const next = needsKernel(button("›", () => step(1), "Next card"));
  const title = html("strong");
  const text = box("hint");
  const element = box("alternatives", box("group", previous, next), title, text);
  host.follow("_summary", ({ alternatives }) => {
    element.hidden = !alternatives;
    if (!alternatives) return;
    shown = alternatives.number;
    count = alternatives.count;
    previous.disabled = shown === 0;
    next.disabled = shown >= count;
    title.textContent = alternatives.title;
    text.textContent = alternatives.text;
  });
  return element;
}

/** The other budgets are fitted one at a time. An error or an interrupt pauses that. */
function fitOtherBudgets(host: Host<State>) {
  let timer = 0;
  host.follow("_points", (points) => {
    clearTimeout(timer);
    if (points.length === host.get("_payload").budgets.length || host.get("_reply").error) return;
    timer = window.setTimeout(() => host.prepare({ kind: "measure" }));
  });
}

export function overview(host: Host<State>): HTMLElement {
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
    slider.setAttribute("aria-valuetext", number(budgets[position]));
    budget.textContent = number(budgets[position]);
  }

  function choose(position: number) {
    if (!host.isLive) return;
    showPosition(position);
    host.act({ kind: "budget", budget: budgets[position] });
  }

  slider.oninput = () => choose(slider.valueAsNumber);
  const slides = budgets.length > 1;
  const plot = tradeOff(budgets, choose);
  host.follow("_summary", (summary) => {
    const stats = summary.figures.map(([value, caption]) =>
      box("stat", html("strong", {}, value), box("caption", caption)),
    );
    figures.replaceChildren(...stats);
    plot.mark(summary.position);
    if (slides) showPosition(summary.position);
  });
  if (slides) fitOtherBudgets(host);
  host.on("_points", () => plot.show(host.get("_points")));
  plot.show(host.get("_points"));

  const left = box("grow", figures);
  if (slides) left.prepend(box("slider", box("headline", "Budget ", budget), needsKernel(slider)));
  const showsPlot = hasPlot && (host.isLive || host.get("_points").length === budgets.length);
  return box("overview", left, ...(showsPlot ? [plot.element] : []), alternativesStepper(host));
}
