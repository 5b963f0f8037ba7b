/** Evaluates the health check `name` of `definition` with `inputs` by path. Returns its severity and message. */
export function evaluateCheck(definition, name: string, inputs: Record<string, unknown>) {
  const check = definition.health.find((candidate) => candidate.name === name);
  const result = check.judge(
    ...check.inputs.map((path: string) => {
      if (!(path in inputs)) throw new Error(`inputs has no value for ${path}.`);
      return inputs[path];
    }),
  );
  if (result === undefined) return { severity: 'ok', message: '' };
  return typeof result === 'string'
    ? { severity: 'error', message: result }
    : { severity: 'warning', message: result.warning };
}
