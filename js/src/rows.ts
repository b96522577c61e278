/** What the views of one input share: requests to the kernel, and stepping through rows. */

import { clamp } from "./arrays";
import { box, button, html, numberBox, sentence, waiting } from "./dom";
import type { Host } from "./host";
import { Requests } from "./requests";

export interface RowFrame {
  revision: number;
  row: number;
  edited: boolean;
  undoable: boolean;
  headline: string[];
  error: string | null;
}

interface State<Frame> {
  _payload: { rows: number };
  _frame: Frame;
}

export function rowControls<Frame extends RowFrame>(host: Host<State<Frame>>, root: HTMLElement) {
  const { rows } = host.get("_payload");
  const requests = new Requests<object>(host.get("_frame").revision, host.send);
  let row = 0;

  function act(action: object) {
    root.setAttribute("aria-busy", "true");
    requests.add(action);
  }

  function goTo(target: number) {
    row = clamp(target, 0, rows - 1);
    act({ kind: "row", row });
  }

  const headline = html("div", { class: "ew-headline", "aria-live": "polite" });
  const error = html("div", { class: "ew-error", role: "alert" });
  const previous = button("‹", () => act({ kind: "step", by: -1 }), "Previous row");
  const next = button("›", () => act({ kind: "step", by: 1 }), "Next row");
  // The box reports its number again when it loses focus, which must not drop the edits.
  const position = numberBox("Row", 0, rows - 1, (target) => target === row || goTo(target));
  const reset = button("Reset", () => goTo(row));
  const undo = button("Undo", () => act({ kind: "undo" }));
  const stepper = box("group", previous, position, next);
  stepper.hidden = rows === 1;

  const relay = (event: Event) => act((event as CustomEvent).detail);
  root.addEventListener("ew-action", relay, { signal: host.signal });

  /** Call `draw` now, and with each later frame that is current. */
  function follow(draw: (frame: Frame) => void) {
    function show() {
      const frame = host.get("_frame");
      const current = requests.settle(frame.revision);
      error.textContent = frame.error;
      if (!current) return;
      root.setAttribute("aria-busy", "false");
      headline.replaceChildren(...sentence(frame.headline));
      row = frame.row;
      position.value = `${row}`;
      undo.disabled = !frame.undoable;
      reset.disabled = !frame.edited;
      draw(frame);
    }
    root.append(waiting(), error);
    host.on("_frame", show);
    show();
  }

  return { act, goTo, follow, headline, stepper, undo, reset };
}
