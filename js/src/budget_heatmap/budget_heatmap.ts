import { clamp, largestFirst, type Packed, range, unpack } from "../arrays";
import { classChooser, type PerClass } from "../class_view";
import { box, button, fractionOf, html, key, sentence, tooltip } from "../dom";
import { widget } from "../view";
import { bars, type Hover, legend, type MapLayout, weightMap } from "../weights";
import { counted, filled, number, signed } from "../words";
import { Heatmap } from "./heatmap";
import { type Refinement, refinementPanel } from "./refinement";
import { Table } from "./table";

interface State extends PerClass {
  _constants: { names: string[]; features: Packed; ramp: Packed };
  _payload: {
    budget: number;
    bestColumn: number;
    baseline: number;
    map: MapLayout | null;
    legend: string[];
    /** Sentences with gaps for what changes with the budget. Every second part is stressed. */
    headline: string[];
    caption: string;
    mostBars: number;
  } & Record<"signs" | "ends" | "steps" | "gains", Packed>;
  budget: number;
  hide_unused: boolean;
  _refinement: Refinement | null;
}

const DRAG_PIXELS = 4;

export default widget<State>("budget-heatmap", (host, root) => {
  const payload = { ...host.get("_constants"), ...host.get("_payload") };
  const { names, bestColumn, map, mostBars } = payload;
  const features = [-1, ...unpack(payload.features)];
  const [signs, ends, steps, gains, ramp] = (
    ["signs", "ends", "steps", "gains", "ramp"] as const
  ).map((name) => unpack(payload[name]));
  const table = new Table({ ...payload, ends, steps, gains });
  const heatmap = new Heatmap(table, names, ramp);
  const { area } = heatmap;
  const note = tooltip(root);
  const headline = box("headline");
  const side = box("side");
  let path: number[] = [];

  const unitsAlong = (columns: number[]) => columns.map((c, row) => c - (columns[row - 1] ?? 0));

  let scheduled = 0;
  function repaint() {
    cancelAnimationFrame(scheduled);
    scheduled = requestAnimationFrame(() => {
      heatmap.draw(path, host.get("budget"));
      const [low, high] = heatmap.scale.map((value) => number(value, 2));
      scaleKey.replaceChildren(low, scale, high);
      const zoomed = heatmap.x.zoomed || heatmap.y.zoomed;
      zoomOut.disabled = whole.disabled = !zoomed;
      zoomIn.disabled = !heatmap.x.canZoomIn && !heatmap.y.canZoomIn;
      zooming.hidden = zoomIn.disabled && !zoomed;
    });
  }

  function showBudget() {
    const budget = host.get("budget");
    const spent = Math.min(budget, bestColumn);
    path = table.path(spent);
    const parameters = unitsAlong(path).map((units, row) => units * signs[row]);
    const values = {
      budget: number(budget),
      units: counted(spent, "unit"),
      used: number(parameters.filter(Boolean).length),
    };
    // The stressed parts alone have gaps, so a class's name is never taken for one.
    const parts = payload.headline.map((part, i) => (i % 2 ? filled(part, values) : part));
    headline.replaceChildren(...sentence(parts));

    const hover: Hover = (row, event) => {
      if (row === null) note.hide();
      else note.show(event, names[row], `Weight ${signed(parameters[row])}`);
    };
    // The first row is the bias, which the map leaves out.
    const hoverWeight: Hover = (i, event) => hover(i === null ? null : i + 1, event);
    const top = largestFirst(parameters)
      .filter((row) => parameters[row] || table.rows <= mostBars)
      .slice(0, mostBars)
      .sort((a, b) => a - b);
    const weights = map
      ? weightMap(parameters.slice(1), map, 196, hoverWeight).element
      : bars(names, parameters, top, { write: signed, hover });
    const bias = map && parameters[0] ? `, bias ${signed(parameters[0])}` : "";
    const caption = box("caption", filled(payload.caption, values) + bias);
    const likelihood = `Log-likelihood ${number(table.value(table.rows - 1, spent), 2)}`;
    side.replaceChildren(caption, weights, legend(payload.legend), box("hint", likelihood));
    slider.value = `${budget}`;
    repaint();
  }

  function showRows() {
    hide.checked = host.get("hide_unused");
    const units = unitsAlong(table.path(bestColumn));
    const used = range(table.rows).filter((row) => units[row]);
    heatmap.showRows(hide.checked && used.length ? used : range(table.rows));
    repaint();
  }

  function describe(event: PointerEvent) {
    const [across, down] = fractionOf(area, event);
    const column = heatmap.x.cell(across);
    const shownRow = heatmap.y.cell(down);
    const row = heatmap.rows[shownRow];
    const units = table.units(row, column);
    const source = column - units;
    area.dataset.feature = `${features[row]}`;
    heatmap.point({ row: shownRow, column, source });
    const origin = () =>
      `From ${names[row - 1]} at ${counted(source, "unit")}: ${number(table.value(row - 1, source), 2)}`;
    note.show(
      event,
      `${names[row]} at ${counted(column, "unit")}: ${number(table.value(row, column), 2)}`,
      `Gives ${counted(units, "unit")} to ${names[row]}`,
      ...(row ? [origin()] : []),
    );
  }

  function zoom(factor: number, column: number, row: number) {
    heatmap.x.zoom(factor, column);
    heatmap.y.zoom(factor, row);
    note.hide();
    repaint();
  }

  /** The buttons close in on the path, which is where the table is worth reading. */
  function zoomOnPath(factor: number) {
    const row = heatmap.y.position(0.5);
    const column = path[heatmap.rows[heatmap.y.cell(0.5)]] + 0.5;
    zoom(factor, column, row);
    heatmap.x.moveTo(column - heatmap.x.span / 2);
  }

  let drag: { x: number; y: number; column: number; row: number; moved: boolean } | null = null;
  area.onpointerdown = (event) => {
    if (event.button) return;
    area.setPointerCapture(event.pointerId);
    const starts = { column: heatmap.x.start, row: heatmap.y.start };
    drag = { x: event.clientX, y: event.clientY, ...starts, moved: false };
  };
  area.onpointermove = (event) => {
    if (!drag) return describe(event);
    const dx = event.clientX - drag.x;
    const dy = event.clientY - drag.y;
    drag.moved ||= Math.hypot(dx, dy) > DRAG_PIXELS && (heatmap.x.zoomed || heatmap.y.zoomed);
    if (!drag.moved) return;
    heatmap.x.moveTo(drag.column - (dx / area.clientWidth) * heatmap.x.span);
    heatmap.y.moveTo(drag.row - (dy / area.clientHeight) * heatmap.y.span);
    note.hide();
    repaint();
  };
  area.onpointerup = (event) => {
    if (drag && !drag.moved) host.set("budget", heatmap.x.cell(fractionOf(area, event)[0]));
    drag = null;
  };
  area.onpointercancel = () => {
    drag = null;
  };
  area.onpointerleave = () => {
    heatmap.point(null);
    note.hide();
  };
  // A plain wheel keeps scrolling the notebook. A pinch arrives as a wheel with Ctrl.
  area.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const [across, down] = fractionOf(area, event);
    const factor = 2 ** (-clamp(event.deltaY, -60, 60) / 100);
    zoom(factor, heatmap.x.position(across), heatmap.y.position(down));
  };

  const slider = html("input", { type: "range", min: 0, max: payload.budget });
  slider.oninput = () => host.set("budget", slider.valueAsNumber);
  const hide = html("input", { type: "checkbox", role: "switch" });
  hide.onchange = () => host.set("hide_unused", hide.checked);
  const zoomOut = button("−", () => zoomOnPath(1 / 2), "Zoom out");
  const zoomIn = button("+", () => zoomOnPath(2), "Zoom in");
  const whole = button("Whole table", () => zoom(0, 0, 0));
  const zooming = box(
    "group",
    zoomOut,
    zoomIn,
    whole,
    box("hint", "Ctrl + scroll zooms, drag pans"),
  );

  const stops = range(9).map((i) => Math.round((255 * i) / 8) * 3);
  const scale = html("i", { class: "ew-ramp" });
  scale.style.background = `linear-gradient(90deg,${stops.map((i) => `rgb(${ramp.slice(i, i + 3)})`)})`;
  const scaleKey = html("span", { class: "ew-key", title: "Log-likelihood" });
  const falls = range(table.rows).some(
    (row) => table.value(row, payload.budget) < payload.baseline,
  );
  const keys = box(
    "legend",
    scaleKey,
    ...(falls ? [key("worse", "worse than no units")] : []),
    key("path", "best path"),
  );

  root.append(
    headline,
    box("panes", box("grow", heatmap.element, keys), side),
    box(
      "controls",
      ...classChooser(host),
      html("label", {}, "Budget", slider),
      html("label", {}, hide, "Hide parameters that got nothing"),
      zooming,
    ),
  );
  const moved = box("moved");
  function showRefinement() {
    const refinement = host.get("_refinement");
    if (!refinement) return;
    if (host.get("budget") === payload.budget) {
      moved.replaceChildren(refinementPanel(refinement, names.slice(1), map, note));
      return;
    }
    const back = button("Show what it moved", () => host.set("budget", payload.budget));
    moved.replaceChildren(box("refinement", box("controls", refinement.elsewhere, back)));
  }
  root.append(...host.status, moved);
  host.on("_refinement", showRefinement);
  host.on("budget", showRefinement);
  showRefinement();
  area.addEventListener("ew-point", (event) =>
    heatmap.band((row) => features[row] === (event as CustomEvent).detail),
  );
  const resizing = new ResizeObserver(repaint);
  resizing.observe(area);
  host.signal.addEventListener("abort", () => resizing.disconnect());
  host.on("budget", showBudget);
  host.on("hide_unused", showRows);
  showRows();
  showBudget();
});
