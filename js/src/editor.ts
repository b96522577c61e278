import type { Numbers } from "./arrays";

export type Change = [feature: number, value: number];

export interface Words {
  /** What the mark on a pixel that is off means, and that on one that is on. */
  keys: string[];
  conditions: string[];
  cells: string[];
}

/** A way to show and edit an input. */
export interface Editor {
  element: Element;
  show(codes: Numbers, reason: number[], words: Words, heat: Numbers | null): void;
  legend(codes: Numbers, reason: number[]): Element[];
  /** What stands on the button that leads to another row. */
  preview(row: number, codes: Numbers, reason: number[]): Element | string;
}
