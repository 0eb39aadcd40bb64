let polled: Promise<void> | undefined;

/**
 * Resolves once the event loop has read every socket that was ready. Work that waits for this runs back to back with
 * that of other requests, and their writes wake a peer once instead of each time. An idle process does not wait.
 */
export function afterPendingReads(): Promise<void> {
  polled ??= new Promise((resolve) =>
    setImmediate(() => {
      polled = undefined;
      resolve();
    }),
  );
  return polled;
}
