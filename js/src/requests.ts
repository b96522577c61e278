/** Keeps one request in flight, so that a fast drag never queues up work in the kernel. */
export class Requests<Action> {
  private waiting: Action[] = [];
  private awaited: number | null = null;

  constructor(
    private revision: number,
    private readonly send: (message: { revision: number; actions: Action[] }) => void,
  ) {}

  get isOpen(): boolean {
    return this.awaited !== null;
  }

  add(action: Action): void {
    this.waiting.push(action);
    if (this.awaited === null) this.flush();
  }

  /** Note a reply. True if it reflects every action so far, and so may be shown as current. */
  settle(revision: number): boolean {
    if (revision < (this.awaited ?? this.revision)) return false;
    this.revision = revision;
    this.awaited = null;
    if (this.waiting.length) this.flush();
    return this.awaited === null;
  }

  private flush(): void {
    this.awaited = this.revision + 1;
    this.send({ revision: this.awaited, actions: this.waiting.splice(0) });
  }
}
