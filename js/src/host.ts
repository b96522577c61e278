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

interface AnywidgetModel {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
  save_changes(): void;
  on(event: string, listener: () => void): void;
  off(event: string, listener: () => void): void;
  send(message: object): void;
}

/** An anywidget module that draws through a Host. */
export function widget<State>(name: string, draw: (host: Host<State>, root: HTMLElement) => void) {
  return {
    render({ model, el }: { model: AnywidgetModel; el: HTMLElement }) {
      const removal = new AbortController();
      const host: Host<State> = {
        get: (key) => model.get(key) as State[typeof key],
        set(key, value) {
          model.set(key, value);
          model.save_changes();
        },
        on(key, listener) {
          model.on(`change:${key}`, listener);
          removal.signal.addEventListener("abort", () => model.off(`change:${key}`, listener));
        },
        send: (message) => model.send(message),
        signal: removal.signal,
      };
      // The attribute keeps JupyterLab from taking key presses as notebook commands.
      const root = html("div", { class: `ew ew-${name}`, "data-lm-suppress-shortcuts": "true" });
      for (const [role, colour] of Object.entries(model.get("_palette") as object)) {
        root.style.setProperty(`--ew-${role}`, colour);
      }
      el.append(root);
      draw(host, root);
      return () => removal.abort();
    },
  };
}
