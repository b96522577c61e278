/** What every view shares: its state, its root element, and its requests to the kernel. */

import { box, disableKernelControls, html } from "./dom";
import { keepFocus, shareKeys } from "./keyboard";
import { Requests } from "./requests";

export interface AnywidgetModel {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
  save_changes(): void;
  on(event: string, listener: () => void): void;
  off(event: string, listener: () => void): void;
  send(message: object): void;
}

/** A change that only the kernel can work out. */
export interface Action {
  kind: string;
  [detail: string]: unknown;
}

/** The kernel answers every request with one of these, even if it fails. */
export interface Reply {
  revision: number;
  error: string | null;
}

/** All that a view knows of where it runs. */
export interface Host<State> {
  /** False in a snapshot: a saved page, a reopened notebook or the file viewer. */
  isLive: boolean;
  get<Key extends keyof State & string>(key: Key): State[Key];
  /** Change a setting that the browser draws by itself. */
  set<Key extends keyof State & string>(key: Key, value: State[Key]): void;
  on(key: keyof State & string, listener: () => void): void;
  act(action: Action): void;
  /** The same for work that the user is not waiting for, so the view does not fade. */
  prepare(action: Action): void;
  /**
   * Call `draw` now, and again after each reply and each change to `key`. It is not called while
   * a request is open, so an old answer never overwrites what the user has done since.
   */
  follow<Key extends keyof State & string>(key: Key, draw: (value: State[Key]) => void): void;
  /** Shows errors, and says when an answer is overdue. The view puts it beside its controls. */
  status: HTMLElement[];
  /** Aborted when the view is removed. */
  signal: AbortSignal;
}

function hostOf<State>(model: AnywidgetModel, root: HTMLElement, signal: AbortSignal): Host<State> {
  const isLive = !root.closest(".ew-snapshot");
  if (!isLive) disableKernelControls(root, signal);
  const reply = () => model.get("_reply") as Reply;
  const requests = new Requests<Action>(reply().revision, (message) => {
    try {
      model.send(message);
    } catch (cause) {
      // The kernel has just gone. The request stays open, so the view says that it is waiting.
      console.warn("expwidgets could not reach the kernel.", cause);
    }
  });
  const error = html("div", { class: "ew-error", role: "alert" }, reply().error ?? "");

  function on(key: string, listener: () => void) {
    model.on(`change:${key}`, listener);
    signal.addEventListener("abort", () => model.off(`change:${key}`, listener));
  }

  on("_reply", () => {
    error.textContent = reply().error;
    if (requests.settle(reply().revision)) root.setAttribute("aria-busy", "false");
  });
  root.setAttribute("aria-busy", "false");

  return {
    isLive,
    get: (key) => model.get(key) as State[typeof key],
    set(key, value) {
      model.set(key, value);
      model.save_changes();
    },
    on,
    act(action) {
      root.setAttribute("aria-busy", "true");
      requests.add(action);
    },
    prepare(action) {
      if (isLive) requests.add(action);
    },
    follow(key, draw) {
      let drawn: { value: unknown; reply: Reply } | null = null;
      function show() {
        const value = model.get(key) as State[typeof key];
        const isDrawn = drawn?.value === value && drawn?.reply === reply();
        if (requests.isOpen || isDrawn) return;
        drawn = { value, reply: reply() };
        draw(value);
      }
      on(key, show);
      on("_reply", show);
      show();
    },
    status: [box("waiting", "Waiting: the kernel is busy or has stopped"), error],
    signal,
  };
}

/** An anywidget module that draws through a Host, and draws afresh when its payload changes. */
export function widget<State>(
  name: string,
  draw: (host: Host<State>, root: HTMLElement, model: AnywidgetModel) => void,
) {
  return {
    render({ model, el }: { model: AnywidgetModel; el: HTMLElement }) {
      const root = html("div", { class: `ew ew-${name}` });
      for (const [role, colour] of Object.entries(model.get("_palette") as object)) {
        // A stored snapshot may come from anyone, and other CSS values can name a URL.
        if (/^#[0-9a-f]+$/i.test(colour)) root.style.setProperty(`--ew-${role}`, colour);
      }
      el.append(root);
      const shown = new AbortController();
      shareKeys(root, shown.signal);
      keepFocus(root, shown.signal);
      let drawing = new AbortController();
      function redraw() {
        drawing.abort();
        drawing = new AbortController();
        root.replaceChildren();
        draw(hostOf(model, root, drawing.signal), root, model);
      }
      model.on("change:_payload", redraw);
      redraw();
      return () => {
        shown.abort();
        drawing.abort();
        model.off("change:_payload", redraw);
      };
    },
  };
}
