/** The stand-in for a kernel in a saved HTML file. It can step through the file's rows. */

import { clamp } from "./arrays";
import type { Action, AnywidgetModel, Reply } from "./view";

interface Snapshot {
  state: Record<string, unknown>;
  /** For each trait that depends on the row, its value on each of the file's rows. */
  frames: Record<string, unknown[]>;
  rows: number;
}

interface Message {
  revision: number;
  actions: Action[];
  /** Which view of a dashboard it comes from. */
  part?: string;
}

const NEEDS_KERNEL = "That control needs a running kernel, and this is a saved file.";

function modelOf({ state, frames, rows }: Snapshot): AnywidgetModel {
  const events = new EventTarget();
  let row = 0;

  function set(key: string, value: unknown) {
    state[key] = value;
    events.dispatchEvent(new Event(`change:${key}`));
  }

  function answer({ revision, actions, part }: Message) {
    const reply: Reply = { revision, error: null };
    for (const action of actions) {
      if (action.kind === "step") row = (row + (action.by as number) + rows) % rows;
      else if (action.kind === "row") row = clamp(action.row as number, 0, rows - 1);
      else reply.error = NEEDS_KERNEL;
    }
    for (const [key, values] of Object.entries(frames)) set(key, values[row]);
    set(part ? `${part}:_reply` : "_reply", reply);
  }

  return {
    get: (key) => state[key],
    set,
    save_changes() {},
    on: (event, listener) => events.addEventListener(event, listener),
    off: (event, listener) => events.removeEventListener(event, listener),
    send: (message) => queueMicrotask(() => answer(message as Message)),
  };
}

function withBuffers(_: string, value: { base64?: unknown } | null): unknown {
  if (typeof value?.base64 !== "string") return value;
  return new DataView(Uint8Array.from(atob(value.base64), (c) => c.charCodeAt(0)).buffer);
}

const saved = JSON.parse(document.querySelector("script")?.textContent ?? "", withBuffers);
const view = await import(saved.module);
view.default.render({ model: modelOf(saved), el: document.querySelector("main") });
