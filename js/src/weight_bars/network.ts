/** What WeightBars adds for a network: the choice of measure, the cut-off and the loss curve. */

import { box, html, svg } from "../dom";
import type { Host } from "../view";
import { number } from "../words";

export interface NetworkState {
  measure: string;
  cutoff: number;
}

export function lossCurve(losses: number[]): HTMLElement {
  const logs = losses.map((loss) => Math.log(Math.max(loss, 1e-12)));
  const low = Math.min(...logs);
  const high = Math.max(...logs);
  const points = logs.map(
    (log, i) => `${i / (logs.length - 1)},${(high - log) / (high - low || 1)}`,
  );
  const attributes = { viewBox: "0 -0.05 1 1.1", preserveAspectRatio: "none", role: "img" };
  const line = svg("polyline", { points: points.join(" ") });
  const jumps = logs.some((log, i) => i > 0 && log - logs[i - 1] > 0.25 * (high - low));
  const caption = `Training loss, down to ${losses[losses.length - 1].toPrecision(2)}`;
  return box(
    "loss",
    svg("svg", { ...attributes, "aria-label": caption }, line),
    box("caption", caption),
    ...(jumps ? [box("caption", "It can jump when fresh restarts join.")] : []),
  );
}

/** `onCutoff` is called now, and whenever the cut-off moves. */
export function networkControls(
  host: Host<NetworkState>,
  measures: string[],
  sizes: number[],
  onCutoff: () => void,
): HTMLElement {
  const measure = html(
    "select",
    { class: "ew-class", "aria-label": "Measure" },
    ...measures.map((name) => html("option", {}, name)),
  );
  host.follow("measure", (name) => {
    measure.value = name;
  });
  measure.onchange = () => host.act({ kind: "measure", name: measure.value });
  // The slider stops at each distinct size, so that every step drops something.
  const stops = [...new Set(sizes.filter(Boolean))].sort((a, b) => a - b);
  const slider = html("input", { type: "range", min: 0, max: Math.max(0, stops.length - 1) });
  slider.oninput = () => host.set("cutoff", slider.valueAsNumber && stops[slider.valueAsNumber]);
  const kept = box("hint");
  function show() {
    const cutoff = host.get("cutoff");
    slider.value = `${stops.filter((size) => size < cutoff).length}`;
    const count = sizes.filter((size) => size && size >= cutoff).length;
    kept.textContent = `keeps ${number(count)} of ${number(sizes.length)}`;
    onCutoff();
  }
  host.on("cutoff", show);
  show();
  const choice = measures.length > 1 ? [html("label", {}, "Show", measure)] : [];
  return box("controls", ...choice, box("group", html("label", {}, "Cut-off", slider), kept));
}
