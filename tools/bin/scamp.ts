#!/usr/bin/env node
import { runScamp } from '../cli/scamp.ts';

await runScamp(process.argv.slice(2));
