/** The stand-in for a kernel in a saved HTML file. It can step through the file's rows. */

import { clamp } from "./arrays";
import { box } from "./dom";
import type { AnywidgetModel } from "./host";

interface Frame {
  row: number;
  revision: number;
}

interface Saved {
  state: Record<string, unknown>;
  frames: Record<string, Frame[]>;
  module: string;
}

const NEEDS_KERNEL = "That control needs a running kernel, and this is a saved file.";
const KERNEL_TRAITS = /(^|:)(class_index|measure)$/;

const saved: Saved = JSON.parse(document.querySelector("script")?.textContent ?? "", (_, value) =>
  typeof value?.base64 === "string"
    ? new DataView(Uint8Array.from(atob(value.base64), (c) => c.charCodeAt(0)).buffer)
    : value,
);
const { state, frames } = saved;
const events = new EventTarget();
const main = document.querySelector("main") as HTMLElement;
const notice = box("error");
notice.setAttribute("role", "alert");
let row = 0;

function change(key: string, value: unknown) {
  state[key] = value;
  events.dispatchEvent(new Event(`change:${key}`));
}

const model: AnywidgetModel = {
  get: (key) => state[key],
  set(key, value) {
    const refused = KERNEL_TRAITS.test(key) || (key === "budget" && "_summary" in state);
    notice.textContent = refused ? NEEDS_KERNEL : "";
    if (refused) queueMicrotask(() => change("_payload", state._payload));
    else change(key, value);
  },
  save_changes() {},
  on: (event, listener) => events.addEventListener(event, listener),
  off: (event, listener) => events.removeEventListener(event, listener),
  send(message) {
    const { revision, actions } = message as {
      revision: number;
      actions: Record<string, unknown>[];
    };
    const count = Object.values(frames)[0].length;
    notice.textContent = "";
    for (const action of actions) {
      if (action.kind === "step") row = (row + (action.by as number) + count) % count;
      else if (action.kind === "row" && !action.ofAll)
        row = clamp(action.row as number, 0, count - 1);
      else notice.textContent = NEEDS_KERNEL;
    }
    queueMicrotask(() => {
      for (const [key, own] of Object.entries(frames)) change(key, { ...own[row], revision });
    });
  },
};

const view = await import(saved.module);
const banner = box("offline", notice);
banner.classList.add("ew");
main.append(banner);
view.default.render({ model, el: main });
