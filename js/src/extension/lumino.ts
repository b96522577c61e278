/** JupyterLab's own copy of Lumino. Its layouts accept no widget from another copy. */

import type * as Lumino from "@lumino/widgets";

/** The packages that the application shares, by name and then by version. */
export type SharedPackages = Record<string, Record<string, { get(): Promise<() => unknown> }>>;

export let lumino: typeof Lumino;

export async function borrowLumino(packages: SharedPackages): Promise<void> {
  const [provider] = Object.values(packages["@lumino/widgets"]);
  const load = await provider.get();
  lumino = load() as typeof Lumino;
}
