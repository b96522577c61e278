/** How near a decision was: the score against its threshold, and the chances. */

import { box, html, sentence } from "../dom";
import { number } from "../words";

/** The points of one score. The start and the features' points add up to the total. */
export interface Tally {
  /** Only the features that have any. */
  points: [feature: number, points: number][];
  start: number;
  total: number;
  title: string;
}

interface Gauge {
  lowest: number;
  highest: number;
  threshold: number;
  score: number;
}

interface Chance {
  name: string;
  share: number;
  text: string;
  is_predicted: boolean;
}

export interface ScoreFrame {
  standing: string[];
  gauge: Gauge | null;
  chances: Chance[];
}

function gaugeOf({ lowest, highest, threshold, score }: Gauge): HTMLElement {
  const start = Math.min(lowest, threshold - 1);
  const end = Math.max(highest, threshold);
  // Each whole score has a stretch of the line, and the threshold is where its own begins.
  const at = (points: number) => `${(100 * (points - start)) / (end - start + 1)}%`;
  const marker = box("gauge-score");
  marker.style.left = at(score + 0.5);
  const line = box("gauge-line", marker);
  line.style.setProperty("--ew-threshold", at(threshold));
  const description = `Score ${score} of ${lowest} to ${highest}. The threshold is ${threshold}.`;
  const attributes = {
    class: "ew-gauge",
    role: "img",
    "aria-label": description,
    title: description,
  };
  return html("div", attributes, number(start), line, number(end));
}

function chanceOf({ name, share, text, is_predicted }: Chance): HTMLElement {
  const fill = html("div");
  fill.style.width = `${100 * share}%`;
  const title = html("div", { class: "ew-name", title: name }, `Chance of ${name}`);
  const row = box("chance", title, box("meter", fill), box("value", text));
  row.classList.toggle("ew-predicted", is_predicted);
  return row;
}

export function scoreParts({ standing, gauge, chances }: ScoreFrame): HTMLElement[] {
  const parts = [];
  if (standing.length) parts.push(box("standing", ...sentence(standing)));
  if (gauge) parts.push(gaugeOf(gauge));
  if (chances.length) parts.push(box("chances", ...chances.map(chanceOf)));
  return parts;
}
