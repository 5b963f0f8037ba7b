/** Lets any number of senders wait on one promise until they are notified to recheck a condition. */
export class ConditionVariable {
  private notification: PromiseWithResolvers<void> | undefined;

  wait(): Promise<void> {
    return (this.notification ??= Promise.withResolvers()).promise;
  }

  notifyAll(): void {
    this.notification?.resolve();
    this.notification = undefined;
  }
}
