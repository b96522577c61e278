/** What the kernel sends a dashboard, apart from the state of its parts. */

import type { Reply } from "../view";
import type { Confusions } from "./confusions";
import type { Rules } from "./rules";
import type { Point } from "./trade_off";

export type PartName = "reasons" | "bars" | "table" | "circuit";

export interface Alternatives {
  /** 0 for the budget's own card. */
  number: number;
  count: number;
  title: string;
  text: string;
}

export interface State {
  _payload: {
    parts: { name: PartName; title: string; open: boolean }[];
    budgets: number[];
    hasPlot: boolean;
  };
  /** The figures of the budgets fitted so far, from the smallest up. Null where that failed. */
  _points: (Point | null)[];
  _summary: {
    position: number;
    figures: [value: string, caption: string][];
    rules: Rules | null;
    mistakes: Confusions | null;
    alternatives: Alternatives | null;
    notes: string[];
    hasCircuit: boolean;
  };
  _unfolded: Partial<Record<PartName, boolean>>;
  _reply: Reply;
  show_circuit: boolean;
}
