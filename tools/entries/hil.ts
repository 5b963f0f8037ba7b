// `scamp/hil`: the interfaces and helpers for a regression suite.
export { TestRun } from '../../devices/daq/test-run.ts';
export { type Checks } from '../../devices/regression/checks.ts';
export { type Fixture, benchFixture } from '../hil/fixture.ts';
export { type Stimulus } from '../../devices/regression/stimulus.ts';
export { type Requirement, type Test } from '../../devices/regression/test.ts';
export { AssertionFailure } from '../../devices/regression/checks.ts';
export { Skipped, addTitlePrefix } from '../../devices/regression/test.ts';
export type { SuiteContext, SuiteDefinition, SuiteFactory } from '../../devices/regression/suite.ts';
export { createCounterSuite } from '../../devices/blocks/quadrature-counter/quadrature-counter.suite.ts';
