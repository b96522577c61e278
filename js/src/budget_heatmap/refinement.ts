/** What the logistic search moved, kept apart from the table that it started from. */

import { type Packed, unpack } from "../arrays";
import { box, type Tooltip } from "../dom";
import { label } from "../label";
import { type Hover, type MapLayout, weightMap } from "../weights";
import { signed } from "../words";

export interface Refinement {
  summary: string;
  /** What stands in place of the moves while another column is chosen. */
  elsewhere: string;
  moves: [name: string, start: number, final: number][];
  /** How many moves are not listed, in words. */
  more: string;
  start: Packed;
  final: Packed;
}

const change = (from: number, to: number) => `${signed(from)} → ${signed(to)}`;

function maps(refinement: Refinement, names: string[], layout: MapLayout, note: Tooltip) {
  const start = unpack(refinement.start);
  const final = unpack(refinement.final);
  const moved = final.map((weight, i) => weight - start[i]);
  const hover: Hover = (i, event) => {
    if (i === null) note.hide();
    else note.show(event, names[i], change(start[i], final[i]));
  };
  const figures = Object.entries({ Start: start, Moved: moved, Model: final }).map(
    ([title, weights]) =>
      box("figure", weightMap(weights, layout, 140, hover).element, box("caption", title)),
  );
  return box("panes", ...figures);
}

function list({ moves, more }: Refinement) {
  const lines = moves.map(([name, from, to]) => box("move", label(name), change(from, to)));
  if (more) lines.push(box("hint", more));
  return box("moves", ...lines);
}

export function refinementPanel(
  refinement: Refinement,
  names: string[],
  layout: MapLayout | null,
  note: Tooltip,
): HTMLElement {
  const moves = layout ? maps(refinement, names, layout, note) : list(refinement);
  return box("refinement", box("summary", refinement.summary), moves);
}
