/** The geometry of pixel grids. Pixels are numbered row by row. */

import { clamp } from "./arrays";

export type Shape = [height: number, width: number];

/** The pixel at a position given from 0 to 1 across and down. */
export function pixelAt([height, width]: Shape, [x, y]: [number, number]): number {
  const row = clamp(Math.floor(y * height), 0, height - 1);
  return row * width + clamp(Math.floor(x * width), 0, width - 1);
}

/** The pixels of a line, without its start, so that a fast drag leaves no gaps. */
export function stroke(from: number, to: number, width: number): number[] {
  const [row, column] = [Math.floor(from / width), from % width];
  const [down, across] = [Math.floor(to / width) - row, (to % width) - column];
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

/** Attributes that fit an SVG of this shape into a square of `side` CSS pixels. */
export function fitted([height, width]: Shape, side: number) {
  const cell = side / Math.max(height, width);
  return { viewBox: `0 0 ${width} ${height}`, width: width * cell, height: height * cell };
}
