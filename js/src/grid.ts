/** The geometry of pixel grids. Pixels are numbered row by row. */

import { clamp, range } from "./arrays";

export type Shape = [height: number, width: number];

/** The pixel at a position given from 0 to 1 across and down. */
export function pixelAt([height, width]: Shape, [x, y]: [number, number]): number {
  const row = clamp(Math.floor(y * height), 0, height - 1);
  return row * width + clamp(Math.floor(x * width), 0, width - 1);
}

/** The pixels of a line, without its start, so that a fast drag leaves no gaps. */
export function stroke(from: number, to: number, width: number): number[] {
  const row = Math.floor(from / width);
  const column = from % width;
  const down = Math.floor(to / width) - row;
  const across = (to % width) - column;
  const steps = Math.max(Math.abs(down), Math.abs(across));
  return Array.from({ length: steps }, (_, i) => {
    const share = (i + 1) / steps;
    return Math.round(row + down * share) * width + Math.round(column + across * share);
  });
}

/** An SVG path of one square per pixel, each drawn `inset` in from its edges. */
export function squares(pixels: number[], width: number, inset = 0): string {
  const side = 1 - 2 * inset;
  const corner = (pixel: number) =>
    `${(pixel % width) + inset} ${Math.floor(pixel / width) + inset}`;
  return pixels.map((pixel) => `M${corner(pixel)}h${side}v${side}h${-side}z`).join("");
}

/** The pixels within `reach` rows and columns of these. */
export function around(pixels: number[], [height, width]: Shape, reach: number): number[] {
  const near = (at: number, end: number) =>
    range(2 * reach + 1).map((i) => clamp(at + i - reach, 0, end - 1));
  const block = (pixel: number) =>
    near(Math.floor(pixel / width), height).flatMap((row) =>
      near(pixel % width, width).map((column) => row * width + column),
    );
  return [...new Set(pixels.flatMap(block))];
}

/** Attributes that fit an SVG of this shape into a square of `side` CSS pixels. */
export function fitted([height, width]: Shape, side: number) {
  const cell = side / Math.max(height, width);
  return { viewBox: `0 0 ${width} ${height}`, width: width * cell, height: height * cell };
}
