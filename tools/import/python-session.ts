import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../tree/base/errors.ts';
import { quoteString } from '../../tree/base/text.ts';

const SCRIPT = fileURLToPath(import.meta.resolve('#introspect'));
const MAX_OUTPUT_CHARACTERS = 2000;
const DEFAULT_TIMEOUT_MS = 120_000;
/** The exit status of introspect.py if it cannot import pyrogue. */
const MISSING_PYROGUE_STATUS = 3;

interface ErrorReply {
  readonly error: string;
  /** The name of the exception's class. */
  readonly exception: string;
  /** The traceback, outermost frame first. */
  readonly frames: readonly (readonly [file: string, line: number])[];
}

/** An exception that Python raised while it handled a request. */
export class PythonError extends InputError {
  exception = '';
}

function createPythonError({ error, exception, frames }: ErrorReply): PythonError {
  const frame = frames.findLast(([file]) => file !== SCRIPT && !/^<|\/(importlib|pyrogue)\//.test(file));
  return Object.assign(new PythonError(frame ? `${frame.join(':')}: ${error}` : error), { exception });
}

/** A Python process that runs introspect.py. Requests are handled in order. */
export class PythonSession {
  private readonly python: string;
  private readonly child: ChildProcess;
  private readonly replies: AsyncIterator<string>;
  private readonly exited: Promise<unknown>;
  private readonly signal: AbortSignal | undefined;
  /** Timer that expires when no reply has arrived for `timeoutMs`. */
  private readonly timer: NodeJS.Timeout;
  /** The node path or class name of each pending request, oldest first. */
  private readonly pendingRequests = new Set<{ readonly subject: string }>();
  private failureReason: string | undefined;
  private output = '';

  constructor(
    python: string,
    { timeoutMs = DEFAULT_TIMEOUT_MS, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
  ) {
    this.python = python;
    this.signal = signal;
    // The child leads a process group, so that a wrapper script and the user's subprocesses are terminated with it.
    this.child = spawn(python, [SCRIPT], { stdio: ['pipe', 'ignore', 'pipe', 'pipe'], detached: true });
    this.exited = once(this.child, 'close').catch(({ code }: NodeJS.ErrnoException) => {
      this.failureReason = `Cannot run Python as ${quoteString(python)} (${code}). Specify its path with --python.`;
    });
    this.child.once('exit', () => this.killProcessGroup());
    this.child.stdin!.on('error', () => {});
    this.child.stderr!.on('data', (text) => (this.output = (this.output + text).slice(-MAX_OUTPUT_CHARACTERS)));
    this.replies = createInterface({ input: this.child.stdio[3] as Readable })[Symbol.asyncIterator]();
    this.timer = setTimeout(() => this.handleTimeout(timeoutMs), timeoutMs);
    signal?.addEventListener('abort', () => this.killProcessGroup());
  }

  /** Rejects with a PythonError if the request raised an exception, and with an InputError if Python has exited. */
  async sendRequest<Result>(op: string, parameters: object): Promise<Result> {
    const { path, className } = parameters as { path?: string; className?: string };
    const request = { subject: className ? `The constructor of ${className}` : `The call of ${path}` };
    if (this.pendingRequests.size === 0) this.timer.refresh();
    this.pendingRequests.add(request);
    this.child.stdin!.write(`${JSON.stringify({ op, ...parameters })}\n`);
    const line = await this.replies.next();
    this.pendingRequests.delete(request);
    if (line.done) {
      await this.exited;
      this.signal?.throwIfAborted();
      throw new InputError(this.failureReason ?? this.describeExit());
    }
    this.timer.refresh();
    const reply = JSON.parse(line.value) as { result: Result } | ErrorReply;
    if ('error' in reply) throw createPythonError(reply);
    return reply.result;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearTimeout(this.timer);
    this.killProcessGroup();
    await this.exited;
  }

  private describeExit(): string {
    const { exitCode, signalCode } = this.child;
    const summary =
      exitCode === MISSING_PYROGUE_STATUS
        ? `${quoteString(this.python)} cannot import pyrogue. Activate Rogue's environment, or specify its Python with --python.`
        : `Python exited during the import, with ${signalCode ?? `status ${exitCode}`}.`;
    return `${summary}\n${this.output}`.trim();
  }

  private handleTimeout(timeoutMs: number): void {
    const [oldestRequest] = this.pendingRequests;
    if (!oldestRequest) return;
    this.failureReason = `${oldestRequest.subject} did not return in ${timeoutMs / 1000} s. If it requires more time, increase --timeout.`;
    this.killProcessGroup();
  }

  private killProcessGroup(): void {
    try {
      if (this.child.pid) process.kill(-this.child.pid, 'SIGKILL');
    } catch {
      // Every process of the group has already exited.
    }
  }
}
