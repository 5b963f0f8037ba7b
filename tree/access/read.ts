import { convertCallbackError } from '../base/callbacks.ts';
import type { Clock } from '../base/clock.ts';
import { type ScampError, asScampError } from '../base/errors.ts';
import { type MaybePromise, andThen, tryCatch } from '../base/maybe-promise.ts';
import { decode } from '../model/codec.ts';
import type { Node, NodeReading } from '../model/node.ts';
import { Reading } from '../model/reading.ts';
import { FieldNode } from './field-node.ts';
import { DerivedNode, VariableNode } from './software-nodes.ts';
import type { Space } from './space.ts';
import { type FetchResult, SpanPlan, type ReadRequest } from './spans.ts';
import type { LocalNode } from './local-node.ts';

/** Stores read results in the nodes. All commits run in one tick, so that derived values are consistent. */
type Commit = () => void;

/** The bus requests that read a list of nodes. It is cached, since polls repeat the same list. */
export class ReadPlan {
  private readonly nodes: readonly Node[];
  private readonly accessErrors = new Map<Node, ScampError>();
  private readonly spaces: SpaceReader[];
  private readonly variables: VariableNode[] = [];
  /** The derived nodes, in dependency order. */
  private readonly derivedNodes: DerivedNode[] = [];

  constructor(nodes: readonly LocalNode[]) {
    this.nodes = nodes;
    const fields = new Map<Space, FieldNode[]>();
    const visited = new Set<Node>();
    const addNode = (node: LocalNode): void => {
      const accessError = node.getAccessError('get');
      if (accessError) this.accessErrors.set(node, accessError);
      else if (node instanceof FieldNode) {
        fields.getOrInsert(node.space, []).push(node);
      } else if (!visited.has(node)) {
        visited.add(node);
        if (node instanceof VariableNode) this.variables.push(node);
        else if (node instanceof DerivedNode) {
          node.inputs.forEach(addNode);
          this.derivedNodes.push(node);
        }
      }
    };
    nodes.forEach(addNode);
    this.spaces = Array.from(fields, ([space, list]) => new SpaceReader(space, list));
  }

  async read(clock: Clock): Promise<NodeReading[]> {
    const pending = [
      ...this.spaces.map((space) => space.read(clock)),
      ...this.variables.map((variable) => readVariable(variable, clock)),
    ];
    for (const commit of await Promise.all(pending as Promise<Commit>[])) commit();
    const getReading = (node: Node): NodeReading => {
      const accessError = this.accessErrors.get(node);
      return accessError ? new Reading(node, undefined, NaN, accessError) : node.last;
    };
    for (const derived of this.derivedNodes) derived.computeValue(derived.inputs.map(getReading));
    return this.nodes.map(this.accessErrors.size > 0 ? getReading : (node) => node.last);
  }
}

function readVariable(variable: VariableNode, clock: Clock): MaybePromise<Commit> {
  return tryCatch(
    () => andThen(variable.loadValue(), (value) => () => variable.recordValue(value, clock.nowMs())),
    (error) => {
      const failure = convertCallbackError('Its get callback', error);
      return () => variable.recordFailure(failure.path ? failure : failure.withLocation({ path: variable.path }));
    },
  );
}

/** Reads the requested fields of one Space. */
class SpaceReader {
  private readonly space: Space;
  private readonly fields: readonly FieldNode[];
  private readonly requests: ReadRequest[] = [];
  /** The index in `requests` of each field's first request, followed by `requests.length`. */
  private readonly firstRequestIndexes: number[] = [];
  private readonly plan: SpanPlan;
  private readonly hasSideEffect: boolean;

  constructor(space: Space, fields: readonly FieldNode[]) {
    this.space = space;
    this.fields = fields;
    for (const field of fields) {
      this.firstRequestIndexes.push(this.requests.length);
      for (const request of field.getReadRequests()) this.requests.push(request);
    }
    this.firstRequestIndexes.push(this.requests.length);
    this.plan = new SpanPlan(space, this.requests);
    this.hasSideEffect = this.requests.some(({ address, count }) => space.layouts.hasReadSideEffect(address, count));
  }

  read(clock: Clock): MaybePromise<Commit> {
    const fetchSpans = (): MaybePromise<FetchResult> =>
      this.space.runRead(() => this.plan.fetchWords(clock), this.hasSideEffect);
    return tryCatch(
      () => andThen(fetchSpans(), (fetched) => () => this.commitResult(fetched)),
      (error) => {
        const failure = asScampError(error);
        return () => this.fields.forEach((field) => field.recordFailure(field.addLocation(failure)));
      },
    );
  }

  private commitResult({ words, timesMs, errors }: FetchResult): void {
    const { fields, firstRequestIndexes, requests } = this;
    const { starts } = this.plan;
    for (let index = 0; index < fields.length; index++) {
      const field = fields[index];
      const first = firstRequestIndexes[index];
      const end = firstRequestIndexes[index + 1];
      const error = errors.length > first ? errors.slice(first, end).find(Boolean) : undefined;
      if (error) field.recordFailure(field.addLocation(error));
      else if (end === first + 1) field.recordValue(decode(field.definition, words, starts[first]), timesMs[first]);
      else {
        const fieldWords = new Uint32Array(field.wordCount);
        for (let request = first; request < end; request++) {
          const { address, count } = requests[request];
          fieldWords.set(words.subarray(starts[request], starts[request] + count), (address - field.address) / 4);
        }
        field.recordValue(decode(field.definition, fieldWords, 0), timesMs[first]);
      }
    }
  }
}
