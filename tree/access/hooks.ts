import { InputError } from '../base/errors.ts';
import { joinConfirmTexts } from '../model/confirmation.ts';
import type { Context } from '../model/context.ts';
import { HOOKS, type HookName } from '../model/definition.ts';
import { command } from '../model/software.ts';
import type { DeviceNode } from './device-node.ts';

/** Adds a command to `root` for each hook that `root` or a descendant device declares. */
export function addHookCommands(root: DeviceNode): void {
  const devices = root.listDevices();
  for (const name of Object.keys(HOOKS) as HookName[]) {
    const hookedDevices = devices.filter((device) => device.definition.hooks?.[name]);
    if (hookedDevices.length === 0) continue;
    if (root.child(name)) {
      assertReplacesHooks(root, hookedDevices, name);
      continue;
    }
    root.addMember(name, {
      ...command(HOOKS[name], (context) => runHooks(hookedDevices, name, context)),
      // Defined as a getter, so that opening a tree does not build the metadata of every hook command.
      get confirm() {
        return joinConfirmTexts(hookedDevices.map((device) => getHookConfirmText(device, name)));
      },
    });
  }
}

/** A child of `root` may be named `name` only if it is the sole command that the hook runs. */
function assertReplacesHooks(root: DeviceNode, hookedDevices: readonly DeviceNode[], name: HookName): void {
  const skippedDevice = hookedDevices.find((device) => device !== root || device.definition.hooks?.[name] !== name);
  if (!skippedDevice) return;
  throw new InputError(
    `"${name}" in ${root.path || root.name} is also the name of the built-in command that runs the ${name} hook of ` +
      `${skippedDevice.path || skippedDevice.name}. Rename it.`,
  );
}

function getHookConfirmText(device: DeviceNode, name: HookName): string | undefined {
  const hook = device.definition.hooks?.[name];
  return typeof hook === 'string' && !device.info.unavailable ? device.node(hook).info.confirm : undefined;
}

async function runHooks(devices: readonly DeviceNode[], name: HookName, caller: Context): Promise<void> {
  for (const device of devices) {
    if (device.info.unavailable) continue;
    const hook = device.definition.hooks![name]!;
    const context = device.createContext(caller);
    await (typeof hook === 'string' ? context.exec(hook) : hook(context));
  }
}
