/** The script of a saved HTML file, which holds a view's module and a snapshot. */

import { mount, parseSnapshot } from "./snapshot";

const content = document.querySelector("script") as HTMLScriptElement;
const view = await import(content.dataset.module as string);
mount(view.default, parseSnapshot(content.text), document.querySelector("main") as HTMLElement);
