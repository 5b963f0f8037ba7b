import { EventFrame } from '../../../devices/daq/readout/event-frame.ts';
import { TransitionChecker } from '../../../devices/daq/readout/transition-checker.ts';
import { CONTROL_TRANSITION_MASK, HEADER_BYTES, Header, readPulseId } from '../../../devices/timing/event-header.ts';
import { COUNT_MASK } from '../../../devices/timing/partition-word.ts';
import { Transition, getTransitionName } from '../../../devices/timing/transitions.ts';
import { toDataView } from '../../../tree/protocol/framing.ts';

/** Checks the transitions in the raw frames of one source, with or without an event builder. */
export class FrameChecker {
  repeatedTransitions = 0;
  private readonly eventFrame = new EventFrame(0);
  private readonly transitions = new TransitionChecker();
  /** Whether the source sends super-frames, detected from the first frame. Otherwise a frame starts with an event header. */
  private hasEventBuilder: boolean | undefined;

  /** Returns the reason that `frame` is out of order, or undefined. A frame with no event header is ignored. */
  checkFrame(frame: Buffer): string | undefined {
    const view = toDataView(frame);
    const isSuperFrame = this.hasEventBuilder !== false && this.eventFrame.locateSubFrames(view, 0, frame.length);
    this.hasEventBuilder ??= isSuperFrame;
    if (this.hasEventBuilder ? !isSuperFrame : frame.length < HEADER_BYTES) return undefined;
    const headerOffset = this.hasEventBuilder ? this.eventFrame.headerOffset : 0;
    const id = frame[headerOffset + Header.control] & CONTROL_TRANSITION_MASK;
    if (id === Transition.L1Accept) return this.transitions.checkOrder('L1Accept');
    const name = getTransitionName(id);
    if (!name) return `the transition id ${id} is undefined`;
    const count = view.getInt32(headerOffset + Header.count, true) & COUNT_MASK;
    if (!this.transitions.detectRepeat(name, readPulseId(view, headerOffset), count))
      return this.transitions.checkOrder(name);
    this.repeatedTransitions++;
    return undefined;
  }
}
