import type { Libc, PollEvents, PollHandle, PollListener } from './libc.ts';

/** Level-triggered POLLIN and POLLOUT listeners of a descriptor. They share a handle: libuv allows one per loop. */
export class Poller {
  private readonly libc: Pick<Libc, 'poll'>;
  private readonly fd: number;
  private readonly listeners: Partial<Record<keyof PollEvents, () => void>> = {};
  private handle: PollHandle | undefined;

  constructor(libc: Pick<Libc, 'poll'>, fd: number) {
    this.libc = libc;
    this.fd = fd;
  }

  /** Replaces the listener of `event`; undefined removes it. Only a listener keeps the event loop alive. */
  setListener(event: keyof PollEvents, listener: (() => void) | undefined): void {
    const { listeners } = this;
    const isUnchanged = !listeners[event] === !listener;
    listeners[event] = listener;
    if (isUnchanged) return;
    const events = { readable: !!listeners.readable, writable: !!listeners.writable };
    if (!events.readable && !events.writable) this.handle?.stop();
    else if (this.handle) this.handle.start(events, this.dispatchEvents);
    else this.handle = this.libc.poll(this.fd, events, this.dispatchEvents);
  }

  /** Closes the poll handle. It must be called before the descriptor is closed. */
  close(): void {
    this.listeners.readable = this.listeners.writable = undefined;
    this.handle?.close();
    this.handle = undefined;
  }

  /**
   * Calls the listeners of the ready events. After a poll error both listeners run, and their system calls report the
   * error.
   */
  private readonly dispatchEvents: PollListener = (status, { readable, writable }) => {
    // koffi calls back outside a callback scope, so promise reactions would not run until the next timer or I/O event.
    setImmediate(() => {});
    if (writable || status < 0) this.listeners.writable?.();
    if (readable || status < 0) this.listeners.readable?.();
  };
}
