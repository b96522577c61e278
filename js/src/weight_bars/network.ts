/** What WeightBars adds for a network: the choice of measure, the cut-off and the loss curve. */

import { box, html, numberBox, svg } from "../dom";
import type { Host } from "../view";
import { number } from "../words";

export interface NetworkState {
  measure: string;
  cutoff: number;
  top: number;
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

/**
 * `sizes` are those of the bars that can be kept, largest first, of `count` in all. `onCutoff` is
 * called now, and whenever the cut-off moves.
 */
export function networkControls(
  host: Host<NetworkState>,
  measures: string[],
  sizes: number[],
  count: number,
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
  // The slider stops at each bar on show, so that any of them can be the last one kept.
  function stops(): number[] {
    const shown = sizes.slice(0, host.get("top"));
    const dropSome = shown.filter((size) => size > sizes[sizes.length - 1]);
    return [0, ...new Set(dropSome.reverse())];
  }
  const slider = html("input", { type: "range", min: 0 });
  slider.oninput = () => host.set("cutoff", stops()[slider.valueAsNumber]);
  const kept = numberBox("Keep", 1, Math.max(1, sizes.length), (wanted) => {
    host.set("cutoff", wanted < sizes.length ? sizes[wanted - 1] : 0);
    show();
  });
  slider.disabled = !sizes.length;
  kept.disabled = !sizes.length;
  function show() {
    const cutoff = host.get("cutoff");
    const lowestKept = Math.min(...sizes.filter((size) => size >= cutoff));
    const passed = stops().filter((size) => size <= lowestKept).length;
    slider.max = `${stops().length - 1}`;
    slider.value = `${passed - 1}`;
    kept.value = `${sizes.filter((size) => size >= cutoff).length}`;
    onCutoff();
  }
  host.on("top", show);
  host.on("cutoff", show);
  show();
  const choice = measures.length > 1 ? [html("label", {}, "Show", measure)] : [];
  return box(
    "controls",
    ...choice,
    html("label", {}, "Cut-off", slider),
    html("label", {}, "Keep", kept, `of ${number(count)}`),
  );
}
