/** Which keys a view keeps from the notebook around it, and where the focus goes after a redraw. */

const SUPPRESS_SHORTCUTS = "data-lm-suppress-shortcuts";
const EDITING_KEYS = /^([acvxyz]|Arrow\w+|Home|End|Backspace|Delete)$/i;

type Keystroke = Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

/** Running and saving are the notebook's. Typing, moving and undoing are the control's. */
export function isForNotebook({ key, ctrlKey, metaKey, shiftKey, altKey }: Keystroke): boolean {
  const hasCommandKey = ctrlKey || metaKey;
  if (key === "Enter") return hasCommandKey || shiftKey || altKey;
  return hasCommandKey && !EDITING_KEYS.test(key);
}

/**
 * JupyterLab matches shortcuts from the focused element outwards, until it meets the attribute.
 * So the attribute has to be on that element itself, and only for the keys that the view keeps.
 */
export function shareKeys(root: HTMLElement, signal: AbortSignal): void {
  function mark(event: KeyboardEvent) {
    const target = event.target as Element;
    if (!root.contains(target)) return;
    root.querySelector(`[${SUPPRESS_SHORTCUTS}]`)?.removeAttribute(SUPPRESS_SHORTCUTS);
    root.removeAttribute(SUPPRESS_SHORTCUTS);
    if (!isForNotebook(event)) target.setAttribute(SUPPRESS_SHORTCUTS, "true");
  }
  window.addEventListener("keydown", mark, { capture: true, signal });
  root.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.defaultPrevented) return;
    root.closest<HTMLElement>(".jp-Cell")?.focus({ preventScroll: true });
  });
}

function nameOf(control: Element): string | null {
  return control.getAttribute("aria-label") ?? control.textContent;
}

/** Returns a search for the control that has taken this one's place after a redraw. */
function successorOf(control: HTMLElement, root: HTMLElement): () => HTMLElement | undefined {
  const name = nameOf(control);
  const ofItsKind = () => [...root.querySelectorAll<HTMLElement>(control.localName)];
  const ofItsName = () => ofItsKind().filter((other) => nameOf(other) === name);
  const count = ofItsKind().length;
  const placeInKind = ofItsKind().indexOf(control);
  const placeInName = ofItsName().indexOf(control);
  return () => {
    const renamed = ofItsKind().length === count ? ofItsKind()[placeInKind] : undefined;
    return ofItsName()[placeInName] ?? renamed;
  };
}

/** If the focused control is replaced, its successor gets the focus. Failing that, the view does. */
export function keepFocus(root: HTMLElement, signal: AbortSignal): void {
  let held: { control: HTMLElement; successor: () => HTMLElement | undefined } | null = null;
  root.tabIndex = -1;

  root.addEventListener("focusin", (event) => {
    const control = event.target as HTMLElement;
    // A part of a dashboard looks after its own controls.
    const isInPart = control.parentElement?.closest(".ew") !== root;
    held = isInPart ? null : { control, successor: successorOf(control, root) };
  });
  root.addEventListener("focusout", (event) => {
    const left = held;
    if (event.relatedTarget) held = null;
    // Chromium reports a removal in the same way, and the observer must see that first.
    setTimeout(() => {
      if (held === left && document.activeElement !== left?.control) held = null;
    });
  });

  const observer = new MutationObserver(() => {
    if (!held) return;
    const active = document.activeElement;
    const isLost = active === held.control ? active.matches(":disabled") : active === document.body;
    if (!isLost) return;
    const next = held.control.isConnected ? held.control : held.successor();
    next?.focus({ preventScroll: true });
    if (!next || next.matches(":disabled") || document.activeElement !== next) {
      root.focus({ preventScroll: true });
    }
  });
  observer.observe(root, { subtree: true, childList: true, attributeFilter: ["disabled"] });
  signal.addEventListener("abort", () => observer.disconnect());
}
