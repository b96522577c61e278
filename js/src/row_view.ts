/** What the views of one input share: the headline, stepping through rows, undo and reset. */

import { box, button, html, needsKernel, sentence, textBox } from "./dom";
import type { Action, Host } from "./view";

export interface RowFrame {
  /** The row's position, and what the user calls it. */
  row: number;
  name: string;
  edited: boolean;
  undoable: boolean;
  headline: string[];
}

interface State<Frame> {
  _payload: { rows: number; savedRows?: number };
  _frame: Frame;
}

export function rowControls<Frame extends RowFrame>(host: Host<State<Frame>>, root: HTMLElement) {
  const { act } = host;
  const { rows, savedRows } = host.get("_payload");
  let row = 0;

  function goTo(target: number) {
    row = target;
    act({ kind: "row", row });
  }

  const headline = html("div", { class: "ew-headline", "aria-live": "polite" });
  const previous = button("‹", () => act({ kind: "step", by: -1 }), "Previous row");
  const next = button("›", () => act({ kind: "step", by: 1 }), "Next row");
  const name = textBox("Row", (name) => act({ kind: "named", name }));
  name.className = "ew-row-name";
  const reset = needsKernel(button("Reset", () => goTo(row)));
  const undo = needsKernel(button("Undo", () => act({ kind: "undo" })));
  undo.setAttribute("aria-keyshortcuts", "Control+Z Meta+Z");
  const stepper = box("group", previous, name, next);
  stepper.hidden = rows === 1;
  if (!host.isLive && (savedRows ?? 1) === 1) [previous, name, next].forEach(needsKernel);

  function undoOnKey(event: KeyboardEvent) {
    const isUndo =
      (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
    // Text that has been typed and not yet entered is the browser's to undo.
    const field = event.target;
    const isTyping =
      field instanceof HTMLInputElement &&
      field.type === "text" &&
      field.value !== field.defaultValue;
    if (!isUndo || isTyping || !host.isLive) return;
    event.preventDefault();
    act({ kind: "undo" });
  }
  root.addEventListener("keydown", undoOnKey, { signal: host.signal });

  // A dashboard sends the clicks on its confusion matrix and its list of reasons this way.
  const relay = (event: Event) => act((event as CustomEvent<Action>).detail);
  root.addEventListener("ew-action", relay, { signal: host.signal });

  /** Call `draw` now, and with each later frame that is current. */
  function follow(draw: (frame: Frame) => void) {
    root.append(...host.status);
    host.follow("_frame", (frame) => {
      headline.replaceChildren(...sentence(frame.headline));
      row = frame.row;
      name.defaultValue = frame.name;
      name.value = frame.name;
      name.style.setProperty("--ew-characters", `${frame.name.length}ch`);
      undo.disabled = !frame.undoable;
      reset.disabled = !frame.edited;
      draw(frame);
    });
  }

  return { goTo, follow, headline, stepper, undo, reset };
}
