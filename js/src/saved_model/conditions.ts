/** A saved domain's names and conditions, in the words of the package's own cards. */

import { range } from "../arrays";
import type { Feature, Real, Value } from "./file";

function quoted(value: Value): string {
  return typeof value === "string" ? `'${value}'` : nameOf(value);
}

/** A column or a class, as Python prints it. */
export function nameOf(value: Value): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return `${value}`;
  if (Array.isArray(value)) return `[${value.map(quoted).join(", ")}]`;
  if (Array.isArray(value.tuple)) return `(${value.tuple.map(quoted).join(", ")})`;
  if (value.time) return `${value.time}`.replace("T", " ");
  return nameOf(Object.values(value)[0]);
}

/** A zone's offset from UTC at a moment, such as "+09:00". */
function offsetOf(zone: string, moment: Date): string {
  if (/^[+-]/.test(zone)) return zone;
  const format = new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" });
  return format.format(moment).split("GMT")[1] || "+00:00";
}

/** A date in as few fields as it needs. One in a zone ends in its offset from UTC. */
export function dateText(seconds: number, zone: string): string {
  const microseconds = Math.round(seconds * 1e6);
  const whole = Math.floor(microseconds / 1e6);
  const fraction = `${microseconds - whole * 1e6}`.padStart(6, "0");
  const offset = zone && offsetOf(zone, new Date(whole * 1000));
  const [hours = 0, minutes = 0, rest = 0] = offset.slice(1).split(":").map(Number);
  const shift = (offset.startsWith("-") ? -1 : 1) * (3600 * hours + 60 * minutes + rest);
  const clock = new Date((whole + shift) * 1000).toISOString().slice(0, 19).replace("T", " ");
  const text = `${clock}.${fraction}`.replace(/(:00)?\.0{6}$/, "");
  return zone ? text + offset : text.replace(/ 00:00$/, "").replace(/(\.\d{3})000$/, "$1");
}

function numberText(number: Real): string {
  return number.replace(/\.0$/, "");
}

export interface Variables {
  /** The condition that each of a feature's yes/no variables tests. */
  conditions: string[];
  /** For each value of the feature, the variables that it passes. */
  passed: number[][];
}

function rangeVariables(feature: Feature, name: string): Variables {
  const { thresholds = [], special = [], dates, time_zone = "", missing } = feature;
  const cuts = thresholds.map((cut) =>
    dates ? dateText(Number(cut), time_zone) : numberText(cut),
  );
  const unordered = special.map((code) => `${name} = ${numberText(code)}`);
  if (missing) unordered.push(`${name} is missing`);
  return {
    conditions: [...cuts.map((cut) => `${name} >= ${cut}`), ...unordered],
    passed: [...range(cuts.length + 1).map(range), ...unordered.map((_, i) => [cuts.length + i])],
  };
}

function labelVariables({ categories = [], other, missing }: Feature, name: string): Variables {
  const conditions = categories.map((label) => `${name} = ${label}`);
  if (other) conditions.push(`${name} = (other)`);
  if (missing) conditions.push(`${name} is missing`);
  return { conditions, passed: conditions.map((_, i) => [i]) };
}

export function variablesOf(feature: Feature): Variables {
  const name = nameOf(feature.name);
  switch (feature.kind) {
    case "bit":
      return { conditions: [`${name} ${feature.pixel ? "is on" : "= 1"}`], passed: [[], [0]] };
    case "ranges":
    case "exact_ranges":
    case "number":
    case "floored_number":
      return rangeVariables(feature, name);
    case "labels":
    case "exact_labels":
      return labelVariables(feature, name);
    case "patterns":
      return {
        conditions: (feature.columns ?? []).map(nameOf),
        passed: (feature.patterns ?? []).map((bits) => range(bits.length).filter((i) => bits[i])),
      };
    case "unused":
      return { conditions: [], passed: [[]] };
    default:
      throw new Error(`This file has a feature of an unknown kind, "${feature.kind}".`);
  }
}
