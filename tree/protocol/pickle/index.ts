/** Python's pickle format, protocols 4 and 5, as data: no global is resolved and no call is evaluated. */
export { decodePickle } from './decode.ts';
export { encodeFragment, encodePickle } from './encode.ts';
export { type Dtype, NdArray, PyFrozenSet, PyGlobal, PyObject, PyOrderedDict, PyTuple } from './values.ts';
