import type { Numbers } from "./arrays";

export type Change = [feature: number, value: number];

/** A way to show and edit an input. */
export interface Editor {
  element: Element;
  show(codes: Numbers, reason: number[], words: { conditions: string[]; cells: string[] }): void;
  legend(codes: Numbers, reason: number[]): Element[];
  /** What stands on the button that leads to another row. */
  preview(row: number, codes: Numbers, reason: number[]): Element | string;
}
