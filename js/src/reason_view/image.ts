/** An image and the marks of a reason, as SVG paths. */

import type { Numbers } from "../arrays";
import { svg } from "../dom";
import { type Shape, squares } from "../grid";

/** A grey image's levels run from 0 to 255. Any other has 0 for paper and 1 for ink. */
export interface ImageFormat {
  shape: Shape;
  isGrey: boolean;
  paper: number;
  ink: number;
}

/** Solid marks are on ink and hollow ones on paper, so colour is never the only signal. */
export interface Marks {
  solid: number[];
  hollow: number[];
  /** How many pixels wide a mark is. */
  size: number;
}

/** Greys are rounded to this step, which keeps an image to a few dozen elements. */
const GREY_STEP = 5;

/** For each level, a path with one rectangle per run in a row. */
function runs(levels: ArrayLike<number>, width: number): Map<number, string> {
  const paths = new Map<number, string>();
  let start = 0;
  for (let end = 1; end <= levels.length; end++) {
    if (end % width && levels[end] === levels[start]) continue;
    const run = `M${start % width} ${Math.floor(start / width)}h${end - start}v1h${start - end}z`;
    paths.set(levels[start], (paths.get(levels[start]) ?? "") + run);
    start = end;
  }
  return paths;
}

/** Ink follows the theme. Greys are drawn as they are, so a photograph is never a negative. */
export function pixelPaths(levels: Numbers, { shape, isGrey, paper }: ImageFormat): SVGElement[] {
  const [height, width] = shape;
  if (!isGrey) return [svg("path", { class: "ew-ink", d: runs(levels, width).get(1) ?? "" })];
  const fill = (grey: number) => `rgb(${grey} ${grey} ${grey})`;
  const paths = runs(
    levels.map((grey) => GREY_STEP * Math.round(grey / GREY_STEP)),
    width,
  );
  paths.delete(paper);
  return [
    svg("rect", { width, height, fill: fill(paper) }),
    ...[...paths].map(([grey, d]) => svg("path", { class: "ew-grey", d, fill: fill(grey) })),
  ];
}

export function markPaths({ solid, hollow, size }: Marks, [, width]: Shape): SVGElement[] {
  return [
    svg("path", { class: "ew-must-on", d: squares(solid, width, (1 - size) / 2) }),
    svg("path", {
      class: "ew-must-off",
      d: squares(hollow, width, 0.5 - 0.375 * size),
      "stroke-width": size / 5,
    }),
  ];
}

export function heatPaths(shares: Numbers, [, width]: Shape): SVGElement[] {
  return [...shares].flatMap((share, pixel) =>
    share
      ? [svg("path", { class: "ew-heat", d: squares([pixel], width), opacity: share / 115 })]
      : [],
  );
}
