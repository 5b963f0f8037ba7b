#!/usr/bin/env node
import { runDevGui } from '../cli/dev-gui.ts';

await runDevGui(process.argv.slice(2));
