/** An input as pixels to draw on. */

import { clamp, type Numbers } from "./arrays";
import { fractionOf, key, svg, type Tooltip } from "./dom";
import type { Change, Editor } from "./editor";
import { around, fitted, markSize, pixelAt, type Shape, squares, stroke } from "./grid";
import { number } from "./words";

/** The pixels that are on, a rectangle per run in a row. */
function ink(codes: Numbers, width: number): string {
  let path = "";
  for (let start = 0, end = 1; start < codes.length; end++) {
    if (end % width && codes[end] === codes[start]) continue;
    if (codes[start])
      path += `M${start % width} ${Math.floor(start / width)}h${end - start}v1h${start - end}z`;
    start = end;
  }
  return path;
}

/** Solid squares must be on and hollow ones off, so colour is never the only signal. */
function layers(codes: Numbers, reason: number[], shape: Shape): SVGElement[] {
  const [width, size] = [shape[1], markSize(shape, reason.length)];
  const mustBe = (value: number) => reason.filter((pixel) => codes[pixel] === value);
  return [
    svg("path", { class: "ew-ink", d: ink(codes, width) }),
    svg("path", { class: "ew-must-on", d: squares(mustBe(1), width, (1 - size) / 2) }),
    svg("path", {
      class: "ew-must-off",
      d: squares(mustBe(0), width, 0.5 - 0.375 * size),
      "stroke-width": size / 5,
    }),
  ];
}

export function pixelEditor(
  shape: Shape,
  note: Tooltip,
  edit: (changes: Change[], sameStroke: boolean) => void,
): Editor {
  const [height, width] = shape;
  // On a large image the pointer is a brush. The keyboard still sets single pixels.
  const reach = Math.floor(Math.max(height, width) / 80);
  const [picture, cursor] = [svg("g"), svg("path", { class: "ew-cursor" })];
  const label = "The input. Click or drag to draw, or use the arrow keys and space.";
  const attributes = { class: "ew-image ew-canvas", role: "application", "aria-label": label };
  const element = svg(
    "svg",
    { ...fitted(shape, 336), ...attributes, tabindex: 0 },
    picture,
    cursor,
  );
  let codes: Numbers = new Uint8Array();
  let reason: number[] = [];
  let keys: string[] = [];
  let heat: Numbers | null = null;
  let brush: number | null = null;
  let at = Math.floor(height / 2) * width + Math.floor(width / 2);

  function moveTo(pixel: number) {
    at = pixel;
    cursor.setAttribute("d", squares([at], width));
  }

  function paint(pixels: number[], value: number, sameStroke = false) {
    const changed = pixels.filter((pixel) => codes[pixel] !== value);
    if (!changed.length) return;
    for (const pixel of changed) codes[pixel] = value;
    picture.firstElementChild?.setAttribute("d", ink(codes, width));
    edit(
      changed.map((pixel) => [pixel, value]),
      sameStroke,
    );
  }

  element.onpointerdown = (event) => {
    if (event.button) return;
    element.setPointerCapture(event.pointerId);
    moveTo(pixelAt(shape, fractionOf(element, event)));
    brush = 1 - codes[at];
    note.hide();
    paint(around([at], shape, reach), brush);
  };
  element.onpointermove = (event) => {
    const from = at;
    moveTo(pixelAt(shape, fractionOf(element, event)));
    if (brush !== null) return paint(around(stroke(from, at, width), shape, reach), brush, true);
    const name = `pixel (${Math.floor(at / width)}, ${at % width})`;
    const role = reason.includes(at) ? `In the reason: ${keys[codes[at]]}` : "Not in the reason";
    note.show(event, name, role, ...(heat ? [`In ${heat[at]}% of the sufficient reasons`] : []));
  };
  element.onlostpointercapture = () => {
    brush = null;
  };
  element.onpointerleave = () => {
    cursor.removeAttribute("d");
    note.hide();
  };
  element.onkeydown = (event) => {
    const moves: Record<string, number[]> = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      " ": [0, 0],
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    const [down, across] = moves[event.key];
    const row = clamp(Math.floor(at / width) + down, 0, height - 1);
    moveTo(row * width + clamp((at % width) + across, 0, width - 1));
    if (event.key === " ") paint([at], 1 - codes[at]);
  };

  return {
    element,
    show(newCodes, newReason, words, shares) {
      [codes, reason, keys, heat] = [newCodes, newReason, words.keys, shares];
      const [drawn, ...marks] = layers(codes, reason, shape);
      const shades = [...(shares ?? [])].flatMap((share, pixel) =>
        share
          ? [svg("path", { class: "ew-heat", d: squares([pixel], width), opacity: share / 115 })]
          : [],
      );
      picture.replaceChildren(drawn, ...shades, ...marks);
      picture.classList.toggle("ew-heated", shares !== null);
    },
    legend(codes, reason) {
      const on = reason.filter((pixel) => codes[pixel]).length;
      return [
        key("positive", `${number(on)} ${keys[1]}`),
        key("off", `${number(reason.length - on)} ${keys[0]}`),
      ];
    },
    preview: (_, codes, reason) =>
      svg("svg", { ...fitted(shape, 56), class: "ew-image" }, ...layers(codes, reason, shape)),
  };
}
