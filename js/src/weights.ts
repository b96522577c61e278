/** Bars and maps of weights, for any view that shows some. */

import { type Packed, range, unpack } from "./arrays";
import { box, fractionOf, html, key, svg } from "./dom";
import { fitted, pixelAt, type Shape, squares } from "./grid";

/** Called with the weight under the pointer, or with null when it leaves. */
export type Hover = (index: number | null, event: MouseEvent) => void;

const side = (value: number) => (value > 0 ? "positive" : "negative");

export function legend([negative, positive]: string[]): HTMLElement {
  return box("legend", key("negative", `− ${negative}`), key("positive", `+ ${positive}`));
}

/** The values at the two ends of a track. */
export interface Span {
  low: number;
  high: number;
}

const lengthIn = ({ low, high }: Span, length: number) => `${(100 * length) / (high - low || 1)}%`;

/** A mark on a track, from one value to another. */
export function placeMark(mark: HTMLElement, from: number, to: number, span: Span): HTMLElement {
  mark.style.left = lengthIn(span, Math.min(from, to) - span.low);
  mark.style.width = lengthIn(span, Math.abs(to - from));
  return mark;
}

export function placeBar(bar: HTMLElement, value: number, span: Span): HTMLElement {
  bar.className = `ew-fill-${side(value)}`;
  return placeMark(bar, 0, value, span);
}

export interface BarStyle {
  /** By default, the bars fill their tracks. */
  span?: Span;
  write: (value: number) => string;
  hover: Hover;
  spread?: ArrayLike<number> | null;
}

/** A bar for each position in `shown`. */
export function bars(
  names: string[],
  values: ArrayLike<number>,
  shown: number[],
  { write, hover, spread, span: givenSpan }: BarStyle,
): HTMLElement {
  const span = givenSpan ?? {
    low: Math.min(0, ...shown.map((i) => values[i])),
    high: Math.max(0, ...shown.map((i) => values[i] + (spread?.[i] ?? 0))),
  };
  const rows = shown.map((index) => {
    const value = values[index];
    const bar = placeBar(html("div"), value, span);
    const doubt = spread?.[index] ?? 0;
    const whisker = placeMark(box("whisker"), Math.max(0, value - doubt), value + doubt, span);
    const row = html(
      "div",
      { class: "ew-bar", role: "listitem", "data-index": index },
      box("name", names[index]),
      box("track", bar, ...(doubt ? [whisker] : [])),
      box("value", write(value)),
    );
    row.onpointermove = (event) => hover(index, event);
    row.onpointerleave = (event) => hover(null, event);
    return row;
  });
  const list = html(
    "div",
    { class: "ew-bars", role: "list", "aria-label": "Weights", tabindex: 0 },
    ...rows,
  );
  list.style.setProperty("--ew-zero", lengthIn(span, -span.low));
  return list;
}

export interface MapLayout {
  shape: Shape;
  /** How many pixels wide each weight is drawn. */
  markSize: number;
  /** The pixel of each weight. A grey pixel may have several, which the map adds up. */
  pixels: Packed;
}

export function weightMap(
  weights: ArrayLike<number>,
  layout: MapLayout,
  size: number,
  hover: Hover,
) {
  const { shape, markSize } = layout;
  const pixelOf = unpack(layout.pixels);
  const values = new Float64Array(shape[0] * shape[1]);
  // Each pixel stands for its largest weight when it is pointed at.
  const largest = new Map<number, number>();
  pixelOf.forEach((pixel, i) => {
    values[pixel] += weights[i];
    const rival = largest.get(pixel);
    if (rival === undefined || Math.abs(weights[i]) > Math.abs(weights[rival]))
      largest.set(pixel, i);
  });
  const most = range(values.length).reduce((m, i) => Math.max(m, Math.abs(values[i])), 0);
  // One path per shade keeps a large image to a few dozen elements.
  const shades = new Map<number, number[]>();
  for (let pixel = 0; pixel < values.length; pixel++) {
    if (!values[pixel]) continue;
    const shade = Math.sign(values[pixel]) * Math.ceil((24 * Math.abs(values[pixel])) / most);
    if (!shades.has(shade)) shades.set(shade, []);
    shades.get(shade)?.push(pixel);
  }
  const inset = (1 - markSize) / 2;
  const paths = [...shades].map(([shade, pixels]) =>
    svg("path", {
      d: squares(pixels, shape[1], inset),
      class: `ew-fill-${side(shade)}`,
      opacity: 0.08 + (0.92 * Math.abs(shade)) / 24,
    }),
  );
  const cursor = svg("path", { class: "ew-cursor" });
  const attributes = { class: "ew-image ew-map", role: "img", "aria-label": "Weight map" };
  const element = svg("svg", { ...fitted(shape, size), ...attributes }, ...paths, cursor);
  const mark = (index: number | null) =>
    cursor.setAttribute("d", squares(index === null ? [] : [pixelOf[index]], shape[1]));
  element.onpointermove = (event) =>
    hover(largest.get(pixelAt(shape, fractionOf(element, event))) ?? null, event);
  element.onpointerleave = (event) => hover(null, event);
  return { element, mark };
}
