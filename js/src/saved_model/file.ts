/** A saved model, as docs/file-format.md describes it. Only the keys that are shown are typed. */

const VERSION = 2;

export type Real = string;
export type Exact = number | string;
export type Value = null | boolean | string | number | Value[] | { [tag: string]: Value };

export interface Feature {
  kind: string;
  name: Value;
  pixel?: boolean;
  thresholds?: Real[];
  special?: Real[];
  dates?: boolean;
  time_zone?: string;
  categories?: string[];
  other?: boolean;
  missing?: boolean;
  columns?: Value[];
  patterns?: number[][];
}

export interface Domain {
  columns: Value[];
  features: Feature[];
  image_shape: [number, number] | null;
}

export type Notes = { about: Value; note: string }[];

export interface Neuron {
  domain: Domain;
  classes: { values: Value[] };
  weights: Exact[][];
  thresholds: Exact[];
}

export interface Card extends Neuron {
  scale: Real;
  intercept: Real;
  notes: Notes;
}

export interface Circuit {
  domain: Domain;
  levels: unknown[];
  neuron: (Omit<Neuron, "domain"> & { domain: Domain | null }) | null;
}

export interface Encoder {
  domain: Domain;
  notes: Notes;
}

export interface Network {
  encoder: { fitted: Encoder };
  classes?: { values: Value[] };
  importances: Real[];
  importance_spread: Real[];
  evidence: { learned: boolean };
  interrupted: boolean;
}

export type Model =
  | ({ kind: "domain" } & Domain)
  | ({ kind: "neuron" } & Neuron)
  | ({ kind: "circuit" } & Circuit)
  | { kind: "card" | "cross_validated_card"; fitted: Card }
  | { kind: "encoder"; fitted: Encoder }
  | { kind: "network_classifier" | "network_regressor"; fitted: Network };

function withSortedKeys(_: string, value: unknown): unknown {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

async function checksum(model: unknown): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify(model, withSortedKeys));
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function parsed(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    // Version 1 may hold NaN or Infinity, which JSON does not have.
    if (/^\s*\{\s*"format":\s*"expwidgets",\s*"version":\s*1,/.test(text)) {
      return { format: "expwidgets", version: 1 };
    }
    throw new Error("This file is damaged, or is no saved model: it is not JSON.");
  }
}

/** The model in a file's text. It refuses what `ew.load` refuses, and version 1. */
export async function readModel(text: string): Promise<Model> {
  const file = parsed(text);
  if (file?.format !== "expwidgets") throw new Error("This file was not written by ew.save.");
  if (file.version === 1) {
    throw new Error(
      "This file is in format version 1. To view it, convert it in Python:\n\n" +
        "ew.save(ew.load(path), path)",
    );
  }
  if (file.version !== VERSION) {
    throw new Error(
      `This file is in format version ${file.version}. Upgrade expwidgets to open it.`,
    );
  }
  // Browsers offer SHA-256 only over HTTPS and on localhost.
  if (crypto.subtle && file.sha256 !== (await checksum(file.model))) {
    throw new Error("This file is damaged: it has changed since it was saved.");
  }
  return file.model;
}
