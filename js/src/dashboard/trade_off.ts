/** Accuracy against the length of a reason, a dot per budget. */

import { svg } from "../dom";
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

function plotOf(points: Point[], choose: (position: number) => void): SVGElement[] {
  const x = scaled(
    points.map((point) => point.length),
    50,
    230,
  );
  const y = scaled(
    points.map((point) => 100 * (point.accuracy ?? 0)),
    72,
    -62,
  );
  const dots = points.map((_, i) => {
    const dot = svg("circle", { cx: x.at[i], cy: y.at[i], r: 4.5 });
    dot.onclick = () => choose(i);
    return dot;
  });
  return [
    svg("polyline", { points: points.map((_, i) => `${x.at[i]},${y.at[i]}`).join(" ") }),
    ...dots,
    label(`${number(y.high, 1)}%`, 40, 14, "end"),
    label("accuracy", 40, 45, "end"),
    label(`${number(y.low, 1)}%`, 40, 76, "end"),
    label(number(x.low, 1), 50, 93, "middle"),
    label("reason length", 165, 93, "middle"),
    label(number(x.high, 1), 290, 93, "end"),
  ];
}

export function tradeOff(choose: (position: number) => void) {
  const element = svg("svg", {
    class: "ew-trade-off",
    width: 290,
    height: 96,
    role: "img",
    "aria-label": "Accuracy against reason length",
  });
  let marked = 0;

  function mark(position: number) {
    marked = position;
    for (const [i, dot] of element.querySelectorAll("circle").entries()) {
      dot.classList.toggle("ew-taken", i === position);
    }
  }

  /** The plot waits for all its points, since each would move the others. */
  function show(points: Point[], total: number) {
    if (points.length < total) {
      const progress = `Fitting the budgets: ${number(points.length)} of ${number(total)}`;
      element.replaceChildren(label(progress, 290, 93, "end"));
    } else {
      element.replaceChildren(...plotOf(points, choose));
      mark(marked);
    }
  }

  return { element, mark, show };
}
