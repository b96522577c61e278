/** Bars and maps of weights, for any view that shows some. */

import { range } from "./arrays";
import { box, fractionOf, html, key, svg } from "./dom";
import { fitted, markSize, pixelAt, type Shape, squares } from "./grid";
import { number, signed } from "./words";

/** Called with the weight under the pointer, or with null when it leaves. */
export type Hover = (index: number | null, event: MouseEvent) => void;

const side = (value: number) => (value > 0 ? "positive" : "negative");

export function legend([negative, positive]: string[]): HTMLElement {
  return box("legend", key("negative", `− ${negative}`), key("positive", `+ ${positive}`));
}

export function bars(
  names: string[],
  values: ArrayLike<number>,
  shown: number[],
  decimals: number,
  hover: Hover,
  spread: ArrayLike<number> | null = null,
): HTMLElement {
  const low = Math.min(0, ...shown.map((i) => values[i]));
  const span = Math.max(0, ...shown.map((i) => values[i] + (spread?.[i] ?? 0))) - low || 1;
  const percent = (length: number) => `${(100 * length) / span}%`;
  const rows = shown.map((index) => {
    const value = values[index];
    const bar = box(`fill-${side(value)}`);
    bar.style.left = percent(Math.min(value, 0) - low);
    bar.style.width = percent(Math.abs(value));
    const whisker = box("whisker");
    whisker.hidden = !spread?.[index];
    const from = Math.max(0, value - (spread?.[index] ?? 0));
    whisker.style.left = percent(from - low);
    whisker.style.width = percent(value + (spread?.[index] ?? 0) - from);
    const row = html(
      "div",
      { class: "ew-bar", role: "listitem", "data-index": index },
      box("name", names[index]),
      box("track", bar, ...(spread ? [whisker] : [])),
      box("value", spread ? `${number(100 * value, 1)}%` : signed(value, decimals)),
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
  list.style.setProperty("--ew-zero", percent(-low));
  return list;
}

export function weightMap(values: ArrayLike<number>, shape: Shape, size: number, hover: Hover) {
  const most = range(values.length).reduce((m, i) => Math.max(m, Math.abs(values[i])), 0);
  // One path per shade keeps a large image to a few dozen elements.
  const shades = new Map<number, number[]>();
  for (let pixel = 0; pixel < values.length; pixel++) {
    if (!values[pixel]) continue;
    const shade = Math.sign(values[pixel]) * Math.ceil((24 * Math.abs(values[pixel])) / most);
    if (!shades.has(shade)) shades.set(shade, []);
    shades.get(shade)?.push(pixel);
  }
  const inset = (1 - markSize(shape, [...shades.values()].flat().length)) / 2;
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
  const mark = (pixel: number | null) =>
    cursor.setAttribute("d", squares(pixel === null ? [] : [pixel], shape[1]));
  element.onpointermove = (event) => hover(pixelAt(shape, fractionOf(element, event)), event);
  element.onpointerleave = (event) => hover(null, event);
  return { element, mark };
}
