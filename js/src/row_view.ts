/** What the views of one input share: the headline, stepping through rows, undo and reset. */

import { box, button, html, numberBox, sentence } from "./dom";
import type { Action, Host } from "./view";

export interface RowFrame {
  row: number;
  edited: boolean;
  undoable: boolean;
  headline: string[];
}

interface State<Frame> {
  _payload: { rows: number };
  _frame: Frame;
}

export function rowControls<Frame extends RowFrame>(host: Host<State<Frame>>, root: HTMLElement) {
  const { act } = host;
  const { rows } = host.get("_payload");
  let row = 0;

  function goTo(target: number) {
    row = target;
    act({ kind: "row", row });
  }

  const headline = html("div", { class: "ew-headline", "aria-live": "polite" });
  const previous = button("‹", () => act({ kind: "step", by: -1 }), "Previous row");
  const next = button("›", () => act({ kind: "step", by: 1 }), "Next row");
  const position = numberBox("Row", 0, rows - 1, (target) => {
    // The box reports its number again when it loses focus, which must not drop the edits.
    if (target !== row) goTo(target);
  });
  const reset = button("Reset", () => goTo(row));
  const undo = button("Undo", () => act({ kind: "undo" }));
  const stepper = box("group", previous, position, next);
  stepper.hidden = rows === 1;

  // A dashboard sends the clicks on its confusion matrix and its list of reasons this way.
  const relay = (event: Event) => act((event as CustomEvent<Action>).detail);
  root.addEventListener("ew-action", relay, { signal: host.signal });

  /** Call `draw` now, and with each later frame that is current. */
  function follow(draw: (frame: Frame) => void) {
    root.append(...host.status);
    host.follow("_frame", (frame) => {
      headline.replaceChildren(...sentence(frame.headline));
      row = frame.row;
      position.value = `${row}`;
      undo.disabled = !frame.undoable;
      reset.disabled = !frame.edited;
      draw(frame);
    });
  }

  return { goTo, follow, headline, stepper, undo, reset };
}
