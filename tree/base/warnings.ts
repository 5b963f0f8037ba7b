/** Runs a synchronous call to an experimental API of Node, which would print an ExperimentalWarning. */
export function suppressWarnings<T>(operation: () => T): T {
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => {};
  try {
    return operation();
  } finally {
    process.emitWarning = emitWarning;
  }
}
