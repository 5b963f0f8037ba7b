import { formatHexWord } from './text.ts';

export type ErrorKind =
  | 'input'
  | 'refused'
  | 'unavailable'
  | 'bus'
  | 'firmware-timeout'
  | 'no-reply'
  | 'link-lost'
  | 'mismatch'
  | 'expectation'
  | 'several';

export interface ErrorLocation {
  readonly path?: string;
  readonly address?: number;
  readonly link?: string;
}

/** The error responses of an AXI slave. */
export const AxiResponse = { SLVERR: 2, DECERR: 3 } as const;

/** The typed fields of an error, apart from its kind and reason. */
export interface ErrorDetails extends ErrorLocation {
  readonly axiResponse?: number;
}

/** Base class of expected failures. The transport supplies `reason`, and the tree adds the location. */
export abstract class ScampError extends Error implements ErrorLocation {
  abstract readonly kind: ErrorKind;
  /** The message without its location prefix. */
  readonly reason: string;
  readonly path: string | undefined;
  readonly address: number | undefined;
  readonly link: string | undefined;

  constructor(reason: string, location: ErrorLocation = {}) {
    super(prefixLocation(reason, location));
    this.name = new.target.name;
    this.reason = reason;
    this.path = location.path;
    this.address = location.address;
    this.link = location.link;
  }

  /** 2 for an invalid argument or input file, and 1 for a hardware failure or a failed expectation. */
  get exitStatus(): 1 | 2 {
    return 1;
  }

  get details(): ErrorDetails {
    return { path: this.path, address: this.address, link: this.link };
  }

  /** @internal Returns a copy prefixed with the enclosing operation: `run.yml:4:3: exec Start failed: …`. */
  withContext(operationName: string): ScampError {
    const ErrorClass = this.constructor as new (reason: string) => ScampError;
    const wrapped = new ErrorClass(`${operationName} failed: ${this.message}`);
    return Object.assign(wrapped, this.details);
  }

  /** @internal Returns a copy with `location` applied, since one link error may be reported for many nodes. */
  withLocation(location: ErrorLocation): this {
    const ErrorClass = this.constructor as new (reason: string, location: ErrorLocation) => this;
    return new ErrorClass(this.reason, { ...this.details, ...location });
  }
}

const startsWithPath = (reason: string, path: string): boolean =>
  reason.startsWith(path) && !/\w/.test(reason.charAt(path.length));

function prefixLocation(reason: string, { path, address, link }: ErrorLocation): string {
  const details = [address === undefined ? '' : formatHexWord(address), link ?? ''].filter(Boolean).join(' on ');
  if (!details && (!path || startsWithPath(reason, path))) return reason;
  return `${path && details ? `${path} (${details})` : path || details}: ${reason}`;
}

/** An invalid name, value, option or file. Nothing was written. */
export class InputError extends ScampError {
  readonly kind = 'input';

  override get exitStatus(): 2 {
    return 2;
  }
}

/** A check rejected a write: read-only mode, a mismatched firmware image, or a word whose other bits are unknown. */
export class RefusedError extends ScampError {
  readonly kind = 'refused';
}

/** The device, node or stream is unavailable on this link or host. `reason` includes the remedy. */
export class UnavailableError extends ScampError {
  readonly kind = 'unavailable';

  /** @internal Whether a link that failed to open with this error may be reopened in the background. */
  get isRetryable(): boolean {
    return true;
  }
}

/** @internal The node's device is disabled in a Rogue application, which therefore does not access its hardware. */
export class DisabledError extends UnavailableError {}

/** The firmware returned an error response. */
export class BusError extends ScampError {
  readonly kind = 'bus';
  /** One of `AxiResponse`. Undefined where the error did not come from an AXI slave. */
  readonly axiResponse: number | undefined;

  constructor(reason: string, details: ErrorDetails = {}) {
    super(reason, details);
    this.axiResponse = details.axiResponse;
  }

  override get details(): ErrorDetails {
    return { ...super.details, axiResponse: this.axiResponse };
  }
}

/** The firmware reported a timeout on its internal bus. */
export class FirmwareTimeoutError extends ScampError {
  readonly kind = 'firmware-timeout';
}

/** No valid reply arrived before the timeout. A write may or may not have been applied. */
export class NoReplyError extends ScampError {
  readonly kind = 'no-reply';
}

export class LinkLostError extends ScampError {
  readonly kind = 'link-lost';
}

/** The read-back value of a register differs from the written value. */
export class MismatchError extends ScampError {
  readonly kind = 'mismatch';
}

/** An assertion on a value failed, or a wait for a value timed out. */
export class ExpectationError extends ScampError {
  readonly kind = 'expectation';
}

/** All errors of one batch or file, one per line, followed by `outcome`. */
export class SeveralErrors extends ScampError {
  readonly kind = 'several';
  readonly errors: readonly ScampError[];
  readonly outcome: string | undefined;

  constructor(errors: readonly ScampError[], outcome?: string) {
    super([...errors.map((error) => error.message), ...(outcome ? [outcome] : [])].join('\n'));
    this.errors = errors;
    this.outcome = outcome;
  }

  override get exitStatus(): 1 | 2 {
    return this.errors.every((error) => error.exitStatus === 2) ? 2 : 1;
  }

  /** @internal */
  override withContext(operationName: string): ScampError {
    return new SeveralErrors(
      this.errors.map((error) => error.withContext(operationName)),
      this.outcome,
    );
  }

  /** @internal */
  override withLocation(): this {
    return this;
  }
}

/** The error classes, for deserializing errors from a file or a socket. */
export const ERROR_CLASSES_BY_KIND: Record<
  Exclude<ErrorKind, 'several'>,
  new (reason: string, details?: ErrorDetails) => ScampError
> = {
  input: InputError,
  refused: RefusedError,
  unavailable: UnavailableError,
  bus: BusError,
  'firmware-timeout': FirmwareTimeoutError,
  'no-reply': NoReplyError,
  'link-lost': LinkLostError,
  mismatch: MismatchError,
  expectation: ExpectationError,
};

/** Returns a single error unchanged, so that callers can test its class, and wraps several in SeveralErrors. */
export function combineErrors(errors: readonly ScampError[]): ScampError {
  return errors.length === 1 ? errors[0] : new SeveralErrors(errors);
}

/** As `combineErrors`, but merges errors with the same cause and link into one line. */
export function aggregateErrors(errors: readonly ScampError[], outcome?: string): ScampError {
  const byCause = Map.groupBy(errors, ({ kind, link, message }) =>
    kind === 'link-lost' || kind === 'no-reply' ? `${link} ${kind}` : message,
  );
  const lines = Array.from(byCause.values(), ([first, ...duplicates]) => {
    if (duplicates.length === 0) return first;
    const address = first.address === undefined ? '' : ` at ${formatHexWord(first.address)}`;
    return first.withLocation({ path: `${first.path}${address} and ${duplicates.length} more`, address: undefined });
  });
  return outcome ? new SeveralErrors(lines, outcome) : combineErrors(lines);
}

/** Returns the members of a SeveralErrors, or else `[error]`. */
export function flattenErrors(error: ScampError): readonly ScampError[] {
  return error instanceof SeveralErrors ? error.errors : [error];
}

/** For `catch` blocks: returns a ScampError, and rethrows any other error. */
export function asScampError(error: unknown): ScampError {
  if (error instanceof ScampError) return error;
  throw error;
}
