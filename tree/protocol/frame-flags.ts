// Bits of a frame's flags. Bits 7:0 are its first user byte and 15:8 its last, as the firmware sent them.

export const FRAME_START = 0x2;
export const FRAME_END_ERROR = 0x100;
/** The transport detected that the frame is corrupted or truncated. */
export const FRAME_TRANSPORT_ERROR = 0x1_0000;
export const FRAME_BAD = FRAME_END_ERROR | FRAME_TRANSPORT_ERROR;
