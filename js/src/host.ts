import { html } from "./dom";

/** All that a view knows of where it runs. */
export interface Host<State> {
  get<Key extends keyof State & string>(key: Key): State[Key];
  set<Key extends keyof State & string>(key: Key, value: State[Key]): void;
  on(key: keyof State & string, listener: () => void): void;
  send(message: object): void;
  /** Aborted when the view is removed. */
  signal: AbortSignal;
}

export interface AnywidgetModel {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
  save_changes(): void;
  on(event: string, listener: () => void): void;
  off(event: string, listener: () => void): void;
  send(message: object): void;
}

export function hostOf<State>(model: AnywidgetModel, signal: AbortSignal): Host<State> {
  return {
    get: (key) => model.get(key) as State[typeof key],
    set(key, value) {
      model.set(key, value);
      model.save_changes();
    },
    on(key, listener) {
      model.on(`change:${key}`, listener);
      signal.addEventListener("abort", () => model.off(`change:${key}`, listener));
    },
    send: (message) => model.send(message),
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
      // The attribute keeps JupyterLab from taking key presses as notebook commands.
      const root = html("div", { class: `ew ew-${name}`, "data-lm-suppress-shortcuts": "true" });
      for (const [role, colour] of Object.entries(model.get("_palette") as object)) {
        root.style.setProperty(`--ew-${role}`, colour);
      }
      el.append(root);
      let drawing = new AbortController();
      function redraw() {
        const choosing = root.querySelector(".ew-class:focus");
        drawing.abort();
        drawing = new AbortController();
        root.replaceChildren();
        root.removeAttribute("aria-busy");
        draw(hostOf(model, drawing.signal), root, model);
        if (choosing) root.querySelector<HTMLElement>(".ew-class")?.focus();
      }
      model.on("change:_payload", redraw);
      redraw();
      return () => {
        drawing.abort();
        model.off("change:_payload", redraw);
      };
    },
  };
}
