/** What the file viewer shows of each kind of model, as plain data. */

import { clamp, range } from "../arrays";
import type { Shape } from "../grid";
import { counted, number } from "../words";
import { nameOf, variablesOf } from "./conditions";
import type { Card, Circuit, Domain, Exact, Model, Network, Neuron, Notes } from "./file";

const MOST_SCORES = 24;
/** Past these log-odds, a chance reads as 0 or 100%. */
const SURE = Math.log(999);

/** One set of bars. A neuron with more than two classes has one for each. */
export interface Series {
  label: string;
  caption: string;
  values: number[];
  /** The values as they are written, which is exactly for a neuron. */
  texts: string[];
  spread?: number[];
  /** What a negative and a positive bar speak for. */
  sides?: string[];
}

export interface Risk {
  score: number;
  chance: string;
  reaches: boolean;
}

export interface Sheet {
  title: string;
  /** Every second part is stressed. */
  headline: string[];
  names: string[];
  series: Series[];
  /** For an image: its shape, and the pixel of each name. */
  image?: { shape: Shape; pixels: number[] };
  risks?: { label: string; steps: Risk[] };
  /** For a model with no bars: each feature, with its conditions. */
  features?: [string, string][];
  notes: string[];
}

function sizeOf(exact: Exact): number {
  const [top, bottom = 1] = `${exact}`.split("/").map(Number);
  return top / bottom;
}

function exactText(exact: Exact): string {
  return `${exact}`.replace("-", "−");
}

function signedText(exact: Exact): string {
  return (sizeOf(exact) > 0 ? "+" : "") + exactText(exact);
}

function negated(exact: Exact): Exact {
  const text = `${exact}`;
  if (text === "0") return 0;
  return text.startsWith("-") ? text.slice(1) : `-${text}`;
}

function percent(share: number): string {
  return `${number(100 * share, 1)}%`;
}

function notesOf(notes: Notes): string[] {
  return notes.map(({ about, note }) => `${nameOf(about)}: ${note}`);
}

function neuronSheet({ domain, classes, weights, thresholds }: Neuron): Sheet {
  const labels = classes.values.map(nameOf);
  const conditions = domain.features.map((feature) => variablesOf(feature).conditions);
  const names = conditions.flat();
  const hasOneScore = weights.length === 1;
  const series = weights.map((row, i) => {
    const values = row.map(sizeOf);
    const used = values.filter(Boolean).length;
    const usage = `It uses ${number(used)} of ${counted(names.length, "condition")}.`;
    const start = `The score of ${labels[i]} starts at ${signedText(negated(thresholds[i]))}.`;
    return {
      label: labels[i],
      caption: hasOneScore ? usage : `${start} ${usage}`,
      values,
      texts: row.map(signedText),
      sides: hasOneScore
        ? labels.map((label) => `towards ${label}`)
        : [`against ${labels[i]}`, `for ${labels[i]}`],
    };
  });
  const sum = "the points of the conditions that hold";
  const reach = `${sum} add up to ${exactText(thresholds[0])} or more`;
  const headline = hasOneScore
    ? ["Predicts ", labels[1], ` when ${reach}, and `, labels[0], " otherwise."]
    : [`Each class adds up ${sum}. `, "The highest score wins", ", and a tie goes to the first."];
  const pixels = conditions.flatMap((ofPixel, pixel) => ofPixel.map(() => pixel));
  const image = domain.image_shape ? { shape: domain.image_shape, pixels } : undefined;
  return { title: "Neuron", headline, names, series, image, notes: [] };
}

/** The lowest and the highest score that any input gets. */
function scoreRange({ domain, weights }: Neuron): [number, number] {
  let lowest = 0;
  let highest = 0;
  let start = 0;
  for (const { conditions, passed } of domain.features.map(variablesOf)) {
    const weightOf = (variable: number) => sizeOf(weights[0][start + variable]);
    const points = passed.map((variables) => variables.reduce((sum, v) => sum + weightOf(v), 0));
    lowest += Math.min(...points);
    highest += Math.max(...points);
    start += conditions.length;
  }
  return [lowest, highest];
}

/** Evenly spaced scores, which include the threshold if an input can reach it. */
function risksOf(card: Card): Risk[] {
  const scale = Number(card.scale);
  const intercept = Number(card.intercept);
  const threshold = sizeOf(card.thresholds[0]);
  const [lowest, highest] = scoreRange(card);
  const scoreAt = (logOdds: number) => (logOdds - intercept) / scale || 0;
  const low = clamp(Math.min(Math.floor(scoreAt(-SURE)), threshold), lowest, highest);
  const high = clamp(Math.max(Math.ceil(scoreAt(SURE)), threshold), lowest, highest);
  const step = Math.floor((high - low) / MOST_SCORES) + 1;
  const first = low + ((clamp(threshold, low, high) - low) % step);
  return range(Math.floor((high - first) / step) + 1).map((i) => {
    const score = first + i * step;
    const chance = percent(1 / (1 + Math.exp(-(scale * score + intercept))));
    return { score, chance, reaches: score >= threshold };
  });
}

function cardSheet(card: Card): Sheet {
  const sheet = { ...neuronSheet(card), title: "Score card", notes: notesOf(card.notes) };
  if (card.weights.length > 1) return sheet;
  return { ...sheet, risks: { label: nameOf(card.classes.values[1]), steps: risksOf(card) } };
}

function networkSheet(network: Network): Sheet {
  const { domain, notes } = network.encoder.fitted;
  const names = domain.columns.map(nameOf);
  const values = network.importances.map(Number);
  const spread = network.importance_spread.map(Number);
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  const leaders = names.filter((_, i) => values[i] === most);
  const caption = "Each bar is a column's importance. Lines show the spread over the restarts.";
  const isRanked = network.evidence.learned && most > 0;
  let headline = ["", leaders[0], " has the largest importance."];
  if (leaders.length > 1) {
    headline = ["", counted(leaders.length, "column"), " are level for the largest importance."];
  }
  if (!isRanked) headline = ["This network ", "has not learned", ", so it ranks no columns."];
  const shape = domain.image_shape;
  return {
    title: network.classes ? "ExpDNN classifier" : "ExpDNN regressor",
    headline,
    names,
    series: isRanked ? [{ label: "", caption, values, texts: values.map(percent), spread }] : [],
    image: shape ? { shape, pixels: range(names.length) } : undefined,
    notes: [...(network.interrupted ? ["Its training was interrupted."] : []), ...notesOf(notes)],
  };
}

function domainSheet(title: string, domain: Domain): Sheet {
  const features = domain.features.map((feature): [string, string] => [
    nameOf(feature.name),
    variablesOf(feature).conditions.join(" · "),
  ]);
  const columns = counted(domain.columns.length, "column");
  const headline = [`It reads ${columns} as `, counted(features.length, "feature"), "."];
  return { title, headline, names: [], series: [], features, notes: [] };
}

function circuitSheet({ domain, levels, neuron }: Circuit): Sheet {
  const title = `Circuit of ${counted(levels.length, "level")}`;
  const notes = ["To see the diagram, run ew.CircuitView(ew.load(path))."];
  if (!neuron) return { ...domainSheet(title, domain), notes };
  const sheet = neuronSheet({ ...neuron, domain: neuron.domain ?? domain });
  return {
    ...sheet,
    title: `${title}, shown by the neuron that splits inputs the same way`,
    notes,
  };
}

export function sheetOf(model: Model): Sheet {
  switch (model.kind) {
    case "neuron":
      return neuronSheet(model);
    case "card":
    case "cross_validated_card":
      return cardSheet(model.fitted);
    case "network_classifier":
    case "network_regressor":
      return networkSheet(model.fitted);
    case "circuit":
      return circuitSheet(model);
    case "domain":
      return domainSheet("Domain", model);
    case "encoder":
      return { ...domainSheet("Encoder", model.fitted.domain), notes: notesOf(model.fitted.notes) };
    default:
      throw new Error("This file holds an unknown kind of model. Upgrade expwidgets to open it.");
  }
}
