// Runs one workload in a separate process, so that no other workload affects its memory or warm-up.
const FILES = {
  registers: () => import('./registers.ts'),
  frames: () => import('./frames.ts'),
  pcie: () => import('./pcie.ts'),
  rig: () => import('./rig.ts'),
  feedback: () => import('./feedback.ts'),
  schedule: () => import('./schedule.ts'),
  export: () => import('./export.ts'),
  served: () => import('./served.ts'),
  gui: () => import('./gui.ts'),
  imported: () => import('./imported.ts'),
};

const [file, functionName, size] = process.argv.slice(2);
const figures = await (await FILES[file]())[functionName](Number(size));
process.stdout.write(JSON.stringify(figures), () => process.exit(0));
