/** A queue of checks that must not run while a definition is being linked, since they may refer to that definition. */
export class DeferredChecks {
  private readonly checks: (() => unknown)[] = [];
  private isDeferring = false;

  addCheck(check: () => unknown): void {
    this.checks.push(check);
  }

  /** Calls `operation`, and then every queued check. A nested call leaves the checks to the outermost call. */
  runWithChecks<T>(operation: () => T): T {
    if (this.isDeferring) return operation();
    this.isDeferring = true;
    try {
      const result = operation();
      // A check may append further checks.
      for (const check of this.checks) check();
      return result;
    } finally {
      this.checks.length = 0;
      this.isDeferring = false;
    }
  }

  runChecks(): void {
    this.runWithChecks(() => {});
  }
}
