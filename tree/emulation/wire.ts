/** A boolean signal that one model drives and others observe, such as a fiber's optical signal. */
export class Wire {
  private level: boolean;
  private readonly listeners: (() => void)[] = [];

  constructor(level: boolean) {
    this.level = level;
  }

  get on(): boolean {
    return this.level;
  }

  set on(level: boolean) {
    if (level === this.level) return;
    this.level = level;
    for (const listener of this.listeners) listener();
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }
}
