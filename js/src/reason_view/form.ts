/** An input as a form, with each feature's points. Those that matter come first. */

import { type Packed, range, unpack } from "../arrays";
import { box, button, html } from "../dom";
import { label } from "../label";
import type { Action } from "../view";
import { counted, number, signed } from "../words";
import type { Editor, EditorFrame } from "./editor";
import { type Control, controlsOf, type Field } from "./field";

export interface FormFrame extends EditorFrame {
  row: number;
  edited: boolean;
  isScrambled: boolean;
  /** The text in each typed field. */
  numbers: string[];
  /** What stands beside each field, such as the range that the proof covers. */
  cells: string[];
  /** What each edited field held at first, and null for the others. */
  originals: (string | null)[];
  /** The features that the model reads. */
  used: Packed;
}

/** This many features are shown unfolded, or more if the reason has more. */
const UNFOLDED = 8;
/** Features with points are unfolded too, up to this many in all. */
const MOST_UNFOLDED = 12;
const FEWEST_FOLDED = 3;

/** The reason first, then by points, then those that the model reads. */
function ranking(kept: Set<number>, used: Set<number>, sizes: number[]): number[] {
  const first = (set: Set<number>, a: number, b: number) => +set.has(b) - +set.has(a);
  return range(sizes.length).sort(
    (a, b) => first(kept, a, b) || sizes[b] - sizes[a] || first(used, a, b),
  );
}

/** A number of points, after a bar that runs from the middle. */
function showPoints(cell: HTMLElement, points: number, most: number) {
  const bar = box(points > 0 ? "fill-positive" : "fill-negative");
  const width = Math.min(50, (50 * Math.abs(points)) / most);
  bar.style.left = `${points > 0 ? 50 : 50 - width}%`;
  bar.style.width = `${width}%`;
  cell.replaceChildren(box("track", bar), box("value", signed(points)));
}

function rowOf(field: Field, feature: number, act: (action: Action) => void) {
  const controls: Control[] = controlsOf(field, feature, act);
  const was = box("was");
  const note = box("cell");
  const points = box("points");
  const attributes = {
    class: "ew-feature",
    role: "group",
    "aria-label": field.name,
    "data-feature": feature,
  };
  const entry = box("entry", ...controls.map(({ element }) => element));
  const element = html(
    "div",
    attributes,
    box("heading", label(field.name), was),
    entry,
    note,
    points,
  );
  return { element, controls, was, note, points };
}

export function formEditor(fields: Field[], act: (action: Action) => void): Editor<FormFrame> {
  const rows = fields.map((field, feature) => rowOf(field, feature, act));
  const list = box("fields");
  const foldButton = button("", () => {
    isOpen = !isOpen;
    showFold();
  });
  const foldedPoints = box("points");
  const fold = box("fold", foldButton, foldedPoints);
  const start = box("sum");
  const total = box("sum");
  total.classList.add("ew-total");

  let order: number[] = [];
  let unfolded = new Set<number>();
  let isOpen = false;
  let arrangedRow = -1;
  let points: number[] | null = null;
  let most = 1;

  function arrange(kept: Set<number>, used: Set<number>) {
    const sizes = fields.map((_, feature) => Math.abs(points?.[feature] ?? 0));
    const ranked = ranking(kept, used, sizes);
    if (ranked.some((feature, place) => feature !== order[place])) {
      list.replaceChildren(...ranked.map((feature) => rows[feature].element));
    }
    order = ranked;
    const counting = order.filter((feature) => kept.has(feature) || sizes[feature]).length;
    const count = Math.max(UNFOLDED, kept.size, Math.min(counting, MOST_UNFOLDED));
    unfolded = new Set(fields.length - count < FEWEST_FOLDED ? order : order.slice(0, count));
  }

  function showFold() {
    const folded = order.filter((feature) => !unfolded.has(feature));
    for (const feature of order) rows[feature].element.hidden = !isOpen && !unfolded.has(feature);
    fold.hidden = !folded.length;
    foldButton.textContent = isOpen
      ? "Show fewer"
      : `Show ${counted(folded.length, "more feature")}`;
    foldButton.setAttribute("aria-expanded", `${isOpen}`);
    foldedPoints.replaceChildren();
    if (!points || isOpen) return;
    const sum = folded.reduce((sum, feature) => sum + (points?.[feature] ?? 0), 0);
    showPoints(foldedPoints, sum, most);
  }

  function showSums({ tally }: FormFrame) {
    start.hidden = !tally?.start;
    total.hidden = !tally;
    if (!tally) return;
    start.replaceChildren(box("name", "Starting points"), box("value", signed(tally.start)));
    total.replaceChildren(label(tally.title), box("value", number(tally.total)));
  }

  function showField(frame: FormFrame, feature: number, code: number) {
    const { element, controls, was, note, points: cell } = rows[feature];
    const original = frame.isScrambled ? null : frame.originals[feature];
    element.classList.toggle("ew-edited", frame.originals[feature] !== null);
    was.textContent = original === null ? "" : `was ${original}`;
    was.title = was.textContent;
    note.textContent = frame.cells[feature];
    note.title = note.textContent;
    for (const control of controls) control.show(code, frame.numbers[feature]);
    if (points) showPoints(cell, points[feature], most);
    else cell.replaceChildren();
  }

  return {
    element: box("features", list, fold, start, total),
    hint: box("hint", "Edit any value"),
    buttons: [],
    show(frame) {
      const codes = unpack(frame.codes);
      const kept = new Set(unpack(frame.reason));
      const heat = frame.heat && unpack(frame.heat);
      const given = new Map(frame.tally?.points);
      points = frame.tally && fields.map((_, feature) => given.get(feature) ?? 0);
      most = [...given.values()].reduce((most, each) => Math.max(most, Math.abs(each)), 1);
      // While a row is being edited, its fields keep their order under the pointer.
      if (frame.row !== arrangedRow || !frame.edited) arrange(kept, new Set(unpack(frame.used)));
      arrangedRow = frame.row;
      rows.forEach(({ element }, feature) => {
        const isEdited = frame.originals[feature] !== null && !frame.isScrambled;
        if (kept.has(feature) || isEdited) unfolded.add(feature);
        element.classList.toggle("ew-kept", kept.has(feature));
        element.style.setProperty("--ew-share", `${heat?.[feature] ?? 0}%`);
        showField(frame, feature, codes[feature]);
      });
      showFold();
      showSums(frame);
    },
    legend(frame) {
      const conditions = new Map([...unpack(frame.reason)].map((f, i) => [f, frame.conditions[i]]));
      const listed = order.flatMap((feature) => conditions.get(feature) ?? []);
      return listed.map((condition) => box("condition", condition));
    },
    previews: (frame) => frame.exampleNames.map((name) => `Row ${name}`),
  };
}
