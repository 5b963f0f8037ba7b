import { join } from 'node:path';

/** Writes `text` to a temporary file of the test, and returns its path. */
export const writeYamlFile = (t, text) => join(t.testdir({ 'input.yml': text }), 'input.yml');
