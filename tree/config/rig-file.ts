import { dirname, resolve } from 'node:path';
import { InputError, combineErrors } from '../base/errors.ts';
import { escapeControlCharacters, quoteString, suggestName } from '../base/text.ts';
import { CheckedFile } from './checked-file.ts';
import type { Rig, RigValueChecker } from './rig.ts';
import validate from './rig.schema.yml';

const mapValues = <T>(record: Readonly<Record<string, T>>, transform: (value: T) => T): Record<string, T> =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, transform(value)]));

const sourceFiles = new WeakMap<Rig, CheckedFile<unknown>>();

type ProblemReporter = (owner: object, key: string, message: string) => void;

function checkReferences(rig: Partial<Rig>, reportProblem: ProblemReporter): void {
  const { boards = {}, servers = {}, groups, receivers = {}, absoluteEncoder, bench } = rig;
  const names = Object.keys(boards);
  const requireBoard = (owner: object, key: string, name: string): void => {
    if (!names.includes(name))
      reportProblem(owner, key, `The rig has no board ${quoteString(name)}. ${suggestName(name, names)}`);
  };
  for (const name of Object.keys(servers))
    if (names.includes(name))
      reportProblem(servers, name, `The server name ${quoteString(name)} is also the name of a board.`);
  for (const name of Object.keys(receivers)) requireBoard(receivers, name, name);
  for (const name of Object.keys(bench?.firmware ?? {})) requireBoard(bench!.firmware!, name, name);
  if (absoluteEncoder?.receiver) requireBoard(absoluteEncoder, 'receiver', absoluteEncoder.receiver);
  for (const groupMember of [...Object.values(receivers), ...(absoluteEncoder ? [absoluteEncoder] : [])]) {
    if (groupMember.group !== undefined && !groups?.[groupMember.group])
      reportProblem(groupMember, 'group', `"groups" has no group ${groupMember.group}.`);
  }
}

/** Applies the checks of a rig file to a rig object. A rig object may have no boards, for use with software devices. */
export function checkRig(rig: Rig): Rig {
  const errors: InputError[] = [];
  if (validate(rig)) checkReferences(rig, (_owner, _key, message) => errors.push(new InputError(message)));
  for (const { instancePath, message, params } of validate.errors ?? []) {
    const key = params.additionalProperty ?? params.propertyName;
    const path = escapeControlCharacters(instancePath.replaceAll('/', '.'));
    errors.push(new InputError(`rig${path} ${message}${key === undefined ? '' : `: ${quoteString(key)}`}.`));
  }
  if (errors.length > 0) throw combineErrors(errors);
  return rig;
}

/** Relative file names are resolved against the rig file's directory. */
export function loadRigFile(path: string): Rig {
  const file = new CheckedFile<Partial<Rig> & { exclusive?: boolean }>(path, validate);
  if (Object.keys({ ...file.data.boards, ...file.data.servers }).length === 0)
    file.reportProblem(file.data, 'boards', 'A rig requires "boards" or "servers".');
  checkReferences(file.data, (owner, key, message) => file.reportProblem(owner, key, message));
  file.problems.assertNoProblems();
  const { boards = {}, servers, bench, exclusive, ...rest } = file.data;
  const resolvePath = (name: string): string => resolve(dirname(path), name);
  const resolveLinkFile = (url: string): string =>
    url.replace(/^(image:|replay:)([^?]+)/i, (_, scheme: string, name: string) => scheme + resolvePath(name));
  const outputDirectory = rest.recorder?.outputDirectory;
  const rig: Rig = {
    ...rest,
    ...(outputDirectory && { recorder: { ...rest.recorder, outputDirectory: resolvePath(outputDirectory) } }),
    ...(rest.plugins && { plugins: rest.plugins.map(resolvePath) }),
    boards: mapValues(boards, (board) => ({
      exclusive,
      ...board,
      board: /[./]/.test(board.board) ? resolvePath(board.board) : board.board,
      link: board.link && resolveLinkFile(board.link),
      ...(board.links && { links: mapValues(board.links, resolveLinkFile) }),
    })),
    servers:
      servers &&
      mapValues(servers, ({ key, serverKey, ...server }) => ({
        ...server,
        key: key && resolvePath(key),
        serverKey: serverKey && resolvePath(serverKey),
      })),
    bench: bench && {
      ...bench,
      stimulus: bench.stimulus && bench.stimulus !== 'sim' ? resolvePath(bench.stimulus) : bench.stimulus,
    },
  };
  sourceFiles.set(rig, file);
  return rig;
}

/** Runs `checkValues`. If `rig` was loaded from a file, throws one error with the line and column of each problem. */
export function checkRigValues(rig: Rig, checkValues: (check: RigValueChecker) => void): void {
  const file = sourceFiles.get(rig);
  checkValues((owner, key, validate) => (file ? file.captureProblem(owner, key, validate) : validate()));
  file?.assertNoProblems();
}
