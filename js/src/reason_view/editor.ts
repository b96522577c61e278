import type { Packed } from "../arrays";
import type { Tally } from "./score";

/** What a frame holds for every editor. */
export interface EditorFrame {
  /** Each feature's value number, or each pixel's level. */
  codes: Packed;
  /** The positions of the reason's features, and the condition on each. */
  reason: Packed;
  conditions: string[];
  /** For each feature, the percentage of the sufficient reasons that hold it. */
  heat: Packed | null;
  /** Some other rows that the reason covers. */
  examples: number[];
  exampleNames: string[];
  tally: Tally | null;
}

/** A way to show and edit an input. */
export interface Editor<Frame> {
  element: Element;
  /** How to edit, in a few words. */
  hint: HTMLElement;
  buttons: HTMLElement[];
  show(frame: Frame): void;
  legend(frame: Frame): Element[];
  /** What stands on the button that leads to each example. */
  previews(frame: Frame): (Element | string)[];
}
