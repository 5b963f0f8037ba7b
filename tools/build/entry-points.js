import { globSync } from 'node:fs';

/** The files that become `dist/NAME.js`: the package's exports, its programs and its worker threads. */
export const entryPoints = globSync(['tools/{entries,bin}/*.ts', '{tree,devices,tools}/**/*.worker.ts']).toSorted();
