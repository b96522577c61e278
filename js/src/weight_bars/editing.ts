/** What WeightBars adds for a card that can be edited: bars to drag, undo, and the figures. */

import { clamp, type Packed } from "../arrays";
import { box, button, fractionOf, html, needsKernel } from "../dom";
import type { Host } from "../view";
import { placeBar, type Span } from "../weights";
import { signed } from "../words";

export interface Editing {
  /** The points before any edit. */
  original: Packed;
  /** The bars run from minus this to plus this. */
  reach: number;
  figures: [string, string][];
  isEdited: boolean;
}

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/** Let a bar be dragged, or moved with the arrow keys, in whole points. */
export function makeEditable(
  host: Host<object>,
  row: Element,
  variable: number,
  points: number,
  span: Span,
): void {
  const track = row.querySelector(".ew-track") as HTMLElement;
  const name = row.querySelector(".ew-name")?.textContent;
  let shown = points;
  let sent = points;
  function show(value: number) {
    shown = clamp(value, span.low, span.high);
    placeBar(track.firstElementChild as HTMLElement, shown, span);
    track.setAttribute("aria-valuenow", `${shown}`);
    row.querySelector(".ew-value")?.replaceChildren(signed(shown, 0));
  }
  function follow(event: PointerEvent) {
    const [across] = fractionOf(track, event);
    show(Math.round(span.low + across * (span.high - span.low)));
  }
  function commit() {
    if (shown === sent) return;
    sent = shown;
    host.act({ kind: "points", variable, points: shown });
  }
  track.tabIndex = 0;
  track.setAttribute("role", "slider");
  track.setAttribute("aria-label", `Points of ${name}`);
  track.setAttribute("aria-valuemin", `${span.low}`);
  track.setAttribute("aria-valuemax", `${span.high}`);
  show(points);
  track.onpointerdown = (event) => {
    if (event.button) return;
    track.setPointerCapture(event.pointerId);
    follow(event);
  };
  track.onpointermove = (event) => {
    if (track.hasPointerCapture(event.pointerId)) follow(event);
  };
  track.onpointerup = commit;
  track.onpointercancel = () => show(sent);
  track.onkeydown = (event) => {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    show(shown + STEPS[event.key]);
    commit();
  };
}

export function editingPanel(host: Host<object>, root: HTMLElement, editing: Editing): HTMLElement {
  const figures = editing.figures.map(([value, meaning]) =>
    box("edit-figure", html("strong", {}, value), meaning),
  );
  const undo = needsKernel(button("Undo", () => host.act({ kind: "undo" })));
  const reset = needsKernel(button("Reset", () => host.act({ kind: "reset" })));
  undo.disabled = !editing.isEdited;
  reset.disabled = !editing.isEdited;
  root.onkeydown = (event) => {
    if (event.key === "z" && (event.ctrlKey || event.metaKey)) undo.click();
  };
  const needsHint = host.isLive && !editing.isEdited;
  const hint = needsHint ? [box("hint", "Drag a bar to change its points.")] : [];
  return box("edits", box("edit-figures", ...figures, ...hint), box("group", undo, reset));
}
