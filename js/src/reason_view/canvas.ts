/** An input as pixels to draw on. */

import { clamp, type Numbers, type Packed, range, unpack } from "../arrays";
import { box, button, fractionOf, key, needsKernel, svg, type Tooltip } from "../dom";
import { around, fitted, pixelAt, squares, stroke } from "../grid";
import type { Action } from "../view";
import { signed } from "../words";
import type { Editor, EditorFrame } from "./editor";
import { heatPaths, type ImageFormat, type Marks, markPaths, pixelPaths } from "./image";

export interface CanvasFrame extends EditorFrame {
  /** For each pixel of the reason, 1 if its mark is solid. */
  solid: Packed;
  markSize: number;
  /** How many marks are hollow and how many solid, with what each kind means. */
  keys: [hollow: string, solid: string];
  exampleCodes: Packed;
}

const KEY_MOVES: Record<string, [down: number, across: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  " ": [0, 0],
};

const HINT = "Drag to draw, or start on ink to erase";

function marksOf(frame: CanvasFrame): Marks {
  const pixels = [...unpack(frame.reason)];
  const isSolid = unpack(frame.solid);
  return {
    solid: pixels.filter((_, i) => isSolid[i]),
    hollow: pixels.filter((_, i) => !isSolid[i]),
    size: frame.markSize,
  };
}

export function canvasEditor(
  format: ImageFormat,
  note: Tooltip,
  { act, isLive }: { act: (action: Action) => void; isLive: boolean },
): Editor<CanvasFrame> {
  const { shape, paper, ink } = format;
  const [height, width] = shape;
  // On a large image the pointer is a brush. The keyboard still sets single pixels.
  const reach = Math.floor(Math.max(height, width) / 80);
  const picture = svg("g");
  const overlay = svg("g");
  const cursor = svg("path", { class: "ew-cursor" });
  const attributes = {
    ...fitted(shape, 336),
    class: "ew-image ew-canvas",
    role: "application",
    "aria-label": isLive
      ? "The input. Click or drag to draw, or use the arrow keys and space."
      : "The input",
    tabindex: 0,
  };
  const element = svg("svg", attributes, picture, overlay, cursor);
  element.classList.toggle("ew-greys", format.isGrey);
  element.classList.toggle("ew-still", !isLive);
  const hint = box("hint", HINT);

  let levels: Numbers = new Uint8Array();
  let conditions = new Map<number, string>();
  let heat: Numbers | null = null;
  let points = new Map<number, number>();
  let scoreTitle = "";
  /** The level that the stroke in progress paints. */
  let brush: number | null = null;
  let at = Math.floor(height / 2) * width + Math.floor(width / 2);

  function moveTo(pixel: number) {
    at = pixel;
    cursor.setAttribute("d", squares([at], width));
  }

  /** A stroke that starts on ink erases, and one that starts on paper draws. */
  function brushAt(pixel: number): number {
    return Math.abs(levels[pixel] - ink) < Math.abs(levels[pixel] - paper) ? paper : ink;
  }

  function paint(pixels: number[], level: number, sameStroke = false) {
    const changed = pixels.filter((pixel) => levels[pixel] !== level);
    if (!changed.length || !isLive) return;
    for (const pixel of changed) levels[pixel] = level;
    picture.replaceChildren(...pixelPaths(levels, format));
    act({ kind: "paint", pixels: changed, ink: level === ink, sameStroke });
  }

  function describe(event: PointerEvent) {
    const condition = conditions.get(at);
    const lines = [condition ? `In the reason: ${condition}` : "Not in the reason"];
    if (heat) lines.push(`In ${heat[at]}% of the sufficient reasons`);
    const gain = points.get(at);
    if (gain) lines.push(`${scoreTitle}: ${signed(gain)} from this pixel`);
    if (isLive)
      lines.push(brushAt(at) === ink ? "A stroke from here draws" : "A stroke from here erases");
    note.show(event, `pixel (${Math.floor(at / width)}, ${at % width})`, ...lines);
  }

  element.onpointerdown = (event) => {
    if (event.button || !isLive) return;
    element.setPointerCapture(event.pointerId);
    moveTo(pixelAt(shape, fractionOf(element, event)));
    brush = brushAt(at);
    hint.textContent = brush === ink ? "Drawing" : "Erasing";
    note.hide();
    paint(around([at], shape, reach), brush);
  };
  element.onpointermove = (event) => {
    const from = at;
    moveTo(pixelAt(shape, fractionOf(element, event)));
    if (brush === null) describe(event);
    else paint(around(stroke(from, at, width), shape, reach), brush, true);
  };
  element.onlostpointercapture = () => {
    brush = null;
    hint.textContent = HINT;
  };
  element.onpointerleave = () => {
    cursor.removeAttribute("d");
    note.hide();
  };
  element.onkeydown = (event) => {
    if (!(event.key in KEY_MOVES)) return;
    event.preventDefault();
    const [down, across] = KEY_MOVES[event.key];
    const row = clamp(Math.floor(at / width) + down, 0, height - 1);
    const column = clamp((at % width) + across, 0, width - 1);
    moveTo(row * width + column);
    if (event.key === " ") paint([at], brushAt(at));
  };

  return {
    element,
    hint,
    buttons: [needsKernel(button("Clear", () => paint(range(height * width), paper)))],
    show(frame) {
      levels = unpack(frame.codes);
      heat = frame.heat && unpack(frame.heat);
      points = new Map(frame.tally?.points);
      scoreTitle = frame.tally?.title ?? "";
      conditions = new Map(
        [...unpack(frame.reason)].map((pixel, i) => [pixel, frame.conditions[i]]),
      );
      picture.replaceChildren(...pixelPaths(levels, format));
      const shading = heat ? heatPaths(heat, shape) : [];
      overlay.replaceChildren(...shading, ...markPaths(marksOf(frame), shape));
      overlay.classList.toggle("ew-heated", heat !== null);
    },
    legend: ({ keys: [hollow, solid] }) => [key("positive", solid), key("off", hollow)],
    previews(frame) {
      const images = unpack(frame.exampleCodes);
      const marks = marksOf(frame);
      return frame.examples.map((_, i) => {
        const image = images.subarray(i * height * width, (i + 1) * height * width);
        const paths = [...pixelPaths(image, format), ...markPaths(marks, shape)];
        return svg("svg", { ...fitted(shape, 56), class: "ew-image" }, ...paths);
      });
    },
  };
}
