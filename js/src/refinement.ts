/** What the logistic search moved, kept apart from the table that it started from. */

import { type Packed, unpack } from "./arrays";
import { box, html, type Tooltip } from "./dom";
import type { Shape } from "./grid";
import { type Hover, weightMap } from "./weights";
import { number, signed } from "./words";

export interface Refinement {
  summary: string;
  moves: [name: string, start: number, final: number][];
  start: Packed;
  final: Packed;
}

export function refinementPanel(
  { summary, moves, ...packed }: Refinement,
  names: string[],
  shape: Shape | null,
  note: Tooltip,
): HTMLElement {
  const [start, final] = [unpack(packed.start), unpack(packed.final)];
  const change = (from: number, to: number) => `${signed(from)} → ${signed(to)}`;
  const hover: Hover = (pixel, event) => {
    if (pixel === null) note.hide();
    else note.show(event, names[pixel], change(start[pixel], final[pixel]));
  };
  const maps = { Start: start, Moved: final.map((weight, i) => weight - start[i]), Model: final };
  const parts = shape
    ? Object.entries(maps).map(([title, weights]) =>
        box("figure", weightMap(weights, shape, 140, hover).element, box("caption", title)),
      )
    : moves.map(([name, from, to]) =>
        box("move", html("div", { class: "ew-name", title: name }, name), change(from, to)),
      );
  const more = maps.Moved.filter(Boolean).length - moves.length;
  if (more && !shape) parts.push(box("hint", `and ${number(more)} more`));
  return box("refinement", box("summary", summary), box(shape ? "panes" : "moves", ...parts));
}
