/** Accuracy against the length of a reason, a dot per budget. */

import { needsKernel, svg } from "../dom";
import { number } from "../words";

export interface Point {
  length: number;
  accuracy: number | null;
}

/** Spread the values over `size` CSS pixels. */
function scaled(values: number[], start: number, size: number) {
  const low = Math.min(...values);
  const high = Math.max(...values);
  const at = values.map((value) => start + (size * (value - low)) / (high - low || 1));
  return { low, high, at };
}

function label(text: string, x: number, y: number, anchor: string) {
  return svg("text", { x, y, "text-anchor": anchor }, text);
}

interface Dot {
  position: number;
  x: number;
  y: number;
  circle: SVGElement;
  /** Its budget, written above it. */
  name: SVGElement;
}

/** The dots whose names have room: the marked one, the last, then the others from the first. */
function named(dots: Dot[], marked: number): Set<Dot> {
  const first = dots.filter((dot) => dot.position === marked);
  const kept = new Set<Dot>();
  for (const dot of [...first, ...dots.slice(-1), ...dots]) {
    const isNear = (other: Dot) => Math.abs(other.x - dot.x) < 19 && Math.abs(other.y - dot.y) < 12;
    if (![...kept].some(isNear)) kept.add(dot);
  }
  return kept;
}

export function tradeOff(budgets: number[], choose: (position: number) => void) {
  const element = svg("svg", {
    class: "ew-trade-off",
    width: 340,
    height: 96,
    viewBox: "0 0 340 96",
    role: "img",
    "aria-label": "Accuracy against reason length, for each budget",
  });
  let marked = 0;
  let dots: Dot[] = [];

  function mark(position: number) {
    marked = position;
    const withRoom = named(dots, marked);
    for (const dot of dots) {
      dot.circle.classList.toggle("ew-taken", dot.position === marked);
      dot.name.classList.toggle("ew-current", dot.position === marked);
      dot.name.toggleAttribute("hidden", !withRoom.has(dot));
    }
  }

  function dotOf(point: Point, position: number, x: number, y: number): Dot {
    const budget = number(budgets[position]);
    const accuracy = number(100 * (point.accuracy ?? 0), 1);
    const title = `Budget ${budget}: ${accuracy}% accurate, ${number(point.length, 1)} per reason`;
    const circle = svg("circle", { cx: x, cy: y, r: 3.5 }, svg("title", {}, title));
    needsKernel(circle).onclick = () => choose(position);
    return { position, x, y, circle, name: label(budget, x, y - 9, "middle") };
  }

  function plot(all: (Point | null)[]) {
    const points = all.flatMap((point, position) => (point ? [{ ...point, position }] : []));
    const lengths = points.map((point) => point.length);
    const accuracies = points.map((point) => 100 * (point.accuracy ?? 0));
    const x = scaled(lengths, 62, 268);
    const y = scaled(accuracies, 74, -54);
    dots = points.map((point, i) => dotOf(point, point.position, x.at[i], y.at[i]));
    element.replaceChildren(
      svg("polyline", { points: dots.map((dot) => `${dot.x},${dot.y}`).join(" ") }),
      ...dots.flatMap((dot) => [dot.circle, dot.name]),
      label(`${number(y.high, 1)}%`, 46, 24, "end"),
      label("accuracy", 46, 51, "end"),
      label(`${number(y.low, 1)}%`, 46, 78, "end"),
      label(number(x.low, 1), 62, 93, "middle"),
      label("reason length; a dot per budget", 196, 93, "middle"),
      label(number(x.high, 1), 340, 93, "end"),
    );
    mark(marked);
  }

  /** The plot waits for all its points, since each would move the others. */
  function show(points: (Point | null)[]) {
    if (points.length === budgets.length) return plot(points);
    const progress = `Fitting the budgets: ${number(points.length)} of ${number(budgets.length)}`;
    element.replaceChildren(label(progress, 340, 93, "end"));
  }

  return { element, mark, show };
}
