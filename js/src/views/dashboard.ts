import { box, button, html, svg, waiting } from "../dom";
import { type AnywidgetModel, widget } from "../host";
import { type Mistakes, mistakesTable } from "../mistakes";
import { linkPointing } from "../pointing";
import { number } from "../words";
import table from "./budget_heatmap";
import circuit from "./circuit_view";
import reasons from "./reason_view";
import bars from "./weight_bars";

const PARTS = { reasons, bars, table, circuit };
const TITLES = { reasons: "Reason", bars: "Weights", table: "Budget table", circuit: "Circuit" };

type Point = [length: number, accuracy: number | null];

interface State {
  _payload: {
    parts: (keyof typeof PARTS)[];
    budgets: number[];
    points: Point[];
    positive: string[];
    refined: boolean;
  };
  _summary: {
    position: number;
    figures: [string, string][];
    rules: { title: string; listed: [number, string, string, string, string][] } | null;
    mistakes?: Mistakes | null;
    notes: string[];
    hasCircuit?: boolean;
  };
  budget: number;
  show_circuit: boolean;
}

/** One view's share of the dashboard's state. */
function partOf(model: AnywidgetModel, part: string): AnywidgetModel {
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

/** Accuracy against the length of a reason, a dot per budget. */
function tradeOff(points: Point[], choose: (position: number) => void) {
  const [lengths, scores] = [points.map((p) => p[0]), points.map((p) => 100 * (p[1] ?? 0))];
  const scale = (values: number[], from: number, size: number) => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { low, high, at: values.map((v) => from + (size * (v - low)) / (high - low || 1)) };
  };
  const [x, y] = [scale(lengths, 50, 230), scale(scores, 72, -62)];
  const dots = points.map((_, i) => {
    const dot = svg("circle", { cx: x.at[i], cy: y.at[i], r: 4.5 });
    dot.onclick = () => choose(i);
    return dot;
  });
  const label = (text: string, x: number, y: number, anchor: string) =>
    svg("text", { x, y, "text-anchor": anchor }, text);
  const element = svg(
    "svg",
    {
      class: "ew-trade-off",
      width: 290,
      height: 96,
      role: "img",
      "aria-label": "Accuracy against reason length",
    },
    svg("polyline", { points: points.map((_, i) => `${x.at[i]},${y.at[i]}`).join(" ") }),
    ...dots,
    label(`${number(y.high, 1)}%`, 40, 14, "end"),
    label("accuracy", 40, 45, "end"),
    label(`${number(y.low, 1)}%`, 40, 76, "end"),
    label(number(x.low, 1), 50, 93, "middle"),
    label("reason length", 165, 93, "middle"),
    label(number(x.high, 1), 290, 93, "end"),
  );
  return { element, dots };
}

export default widget<State>("dashboard", (host, root, model) => {
  const { parts, budgets, points, positive, refined } = host.get("_payload");
  const [figures, notes, rules] = [box("figures"), box("notes"), box("rules")];
  const mistakes = box("mistakes");
  const slider = html("input", {
    type: "range",
    min: 0,
    max: budgets.length - 1,
    "aria-label": "Model budget",
  });
  const shownBudget = html("strong");
  let awaited: number | null = null;

  /** One budget is in flight at a time, so that a fast drag never queues up work. */
  function choose(position: number) {
    slider.value = `${position}`;
    shownBudget.textContent = number(budgets[position]);
    if (awaited !== null || position === host.get("_summary").position) return;
    awaited = position;
    root.setAttribute("aria-busy", "true");
    host.set("budget", budgets[position]);
  }
  slider.oninput = () => choose(slider.valueAsNumber);
  const slides = budgets.length > 1;
  const plot = slides && points[0][1] !== null ? tradeOff(points, choose) : null;
  const control = slides ? [box("slider", box("headline", "Budget ", shownBudget), slider)] : [];
  root.append(
    box("overview", box("grow", ...control, figures), ...(plot ? [plot.element] : [])),
    waiting(),
  );

  const browses = parts.includes("reasons");
  if (!browses) root.append(mistakes);
  const sections = parts.map((part) => {
    const section = html("details", { open: "" }, html("summary", {}, TITLES[part]));
    root.append(section);
    host.signal.addEventListener(
      "abort",
      PARTS[part].render({ model: partOf(model, part), el: section }),
    );
    if (part === "reasons") section.append(box("panes", mistakes, rules));
    if (part === "table" && refined) {
      section.firstElementChild?.append(", from which the search started");
      section.open = false;
    }
    if (part === "circuit") {
      section.firstElementChild?.append(`, true where the prediction is ${positive[0]}`);
      const unfold = () => section.toggleAttribute("open", host.get("show_circuit"));
      section.ontoggle = () => {
        if (section.open !== host.get("show_circuit")) host.set("show_circuit", section.open);
      };
      host.on("show_circuit", unfold);
      unfold();
    }
    return section;
  });
  root.append(notes);

  const act = (detail: object) =>
    sections[0].querySelector(".ew")?.dispatchEvent(new CustomEvent("ew-action", { detail }));

  function showRules({ title, listed }: NonNullable<State["_summary"]["rules"]>) {
    const cells = (tag: "th" | "td", ...own: (Node | string)[]) =>
      html("tr", {}, ...own.map((cell) => html(tag, {}, cell)));
    const body = listed.map(([row, prediction, text, ...shares]) =>
      cells(
        "td",
        button(text, () => act({ kind: "row", row, ofAll: true })),
        prediction,
        ...shares.filter(Boolean),
      ),
    );
    const head = cells("th", title, "Predicts", "Covers", ...(listed[0]?.[4] ? ["Accurate"] : []));
    rules.replaceChildren(html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)));
  }

  function show() {
    const summary = host.get("_summary");
    const wanted = awaited === null ? summary.position : slider.valueAsNumber;
    awaited = null;
    root.setAttribute("aria-busy", "false");
    figures.replaceChildren(
      ...summary.figures.map(([value, what]) =>
        box("stat", html("strong", {}, value), box("caption", what)),
      ),
    );
    notes.replaceChildren(...summary.notes.map((note) => box("hint", note)));
    rules.hidden = !summary.rules?.listed.length;
    if (summary.rules) showRules(summary.rules);
    if (summary.mistakes) {
      const browse = (order: string) => act({ kind: "browse", order });
      mistakes.replaceChildren(mistakesTable(summary.mistakes, browses ? browse : null));
    }
    for (const [i, dot] of plot?.dots.entries() ?? [])
      dot.classList.toggle("ew-taken", i === summary.position);
    if (parts.includes("circuit")) sections[parts.indexOf("circuit")].hidden = !summary.hasCircuit;
    if (slides) choose(wanted);
  }

  linkPointing(root);
  host.on("_summary", show);
  show();
});
