export { parseClassSource } from './class-source.ts';
export { importClass } from './import-class.ts';
export { PythonSession } from './python-session.ts';
export { createSummary, formatSummary } from './summary.ts';
