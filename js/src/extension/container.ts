/**
 * The file that JupyterLab loads: a module-federation container, which is an object with `init`
 * and `get`. The extension borrows only one package, so it needs no federation runtime.
 */

import { borrowLumino, type SharedPackages } from "./lumino";

declare const STYLES: string;

declare global {
  var _JUPYTERLAB: Record<string, object> | undefined;
}

let shared: SharedPackages;

globalThis._JUPYTERLAB ??= {};
globalThis._JUPYTERLAB.expwidgets = {
  init(packages: SharedPackages) {
    shared = packages;
  },
  async get() {
    await borrowLumino(shared);
    // The renderers extend Lumino's classes, so they cannot be loaded any earlier.
    const { plugins } = await import("./plugins");
    document.head.appendChild(document.createElement("style")).textContent = STYLES;
    return () => ({ __esModule: true, default: plugins });
  },
};
