/** A view with no kernel: saved pages, stored outputs and the file viewer all mount one here. */

import { box, NEEDS_KERNEL } from "./dom";
import type { Action, AnywidgetModel, Reply } from "./view";

/** What a view draws for one row: its position among all the rows, its name, and much else. */
interface Frame {
  row: number;
  name: string;
}

export interface Snapshot {
  state: Record<string, unknown>;
  /** For each trait that depends on the row, its value on each of the snapshot's rows. */
  frames: Record<string, Frame[]>;
}

interface Message {
  revision: number;
  actions: Action[];
  /** Which view of a dashboard it comes from. */
  part?: string;
}

function modelOf({ state, frames }: Snapshot): AnywidgetModel {
  const events = new EventTarget();
  const [frameKey] = Object.keys(frames);
  const saved = frames[frameKey] ?? [];
  let position = saved.findIndex(({ row }) => row === (state[frameKey] as Frame).row);

  function set(key: string, value: unknown) {
    state[key] = value;
    events.dispatchEvent(new Event(`change:${key}`));
  }

  /** Go to the row that an action asks for. Returns the reason if that cannot be done. */
  function move({ kind, by, row, name }: Action): string | null {
    if (!saved.length || !["step", "row", "named"].includes(kind)) return NEEDS_KERNEL;
    const target =
      kind === "step"
        ? (position + (by as number) + saved.length) % saved.length
        : saved.findIndex((frame) => (kind === "row" ? frame.row === row : frame.name === name));
    if (target < 0) return `Row ${name ?? row} is not among the saved rows.`;
    position = target;
    for (const [key, values] of Object.entries(frames)) set(key, values[position]);
    return null;
  }

  function answer({ revision, actions, part }: Message) {
    const reply: Reply = { revision, error: null };
    for (const action of actions) reply.error = move(action);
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

/** Read a snapshot as the kernel writes it. */
export function parseSnapshot(text: string): Snapshot {
  return JSON.parse(text, withBuffers);
}

export interface ViewModule {
  render(context: { model: AnywidgetModel; el: HTMLElement }): () => void;
}

/** Show a snapshot at the end of `parent`. Returns a function that removes it. */
export function mount(view: ViewModule, snapshot: Snapshot, parent: HTMLElement): () => void {
  const el = box("snapshot");
  parent.append(el);
  const stop = view.render({ model: modelOf(snapshot), el });
  return () => {
    stop();
    el.remove();
  };
}
