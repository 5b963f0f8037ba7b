$schema: http://json-schema.org/draft-07/schema#
title: The measurements that scamp sends to feedbacks
type: object
required: [devices]
additionalProperties: false
properties:
  rig: { type: string, description: 'A rig file, for paths and events, unless the command line names a target' }
  pulses: { type: string, description: '`emulator`, or the receiver of the rig whose events are the pulses' }
  timeslots:
    type: array
    description: 1 and 4 by default, which is 120 Hz
    minItems: 1
    items: { type: integer, minimum: 1, maximum: 6 }
  send: { enum: [every, beam], description: 'Every pulse of the timeslots, which is the default, or only those with beam' }
  timeout: { type: string, description: Measured from the pulse; 6ms by default }
  deflected: { $ref: '#/$defs/handling' }
  notRunning: { $ref: '#/$defs/handling' }
  fcom:
    type: object
    required: [to]
    additionalProperties: false
    properties:
      to: { type: string, description: 'HOST:PORT, or a multicast prefix' }
      interface: { type: string }
      ttl: { type: integer, minimum: 0, maximum: 255 }
  epics:
    type: object
    required: [prefix]
    additionalProperties: false
    properties:
      prefix: { $ref: '#/$defs/name' }
  devices:
    type: array
    minItems: 1
    maxItems: 32768
    items:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: { $ref: '#/$defs/name' }
        id: { type: integer, minimum: 0, maximum: 0xffffffff, description: The FCOM id. Required if none can be derived from the name }
        type: { enum: [float, double, uint32, int32, int8] }
        elements: { type: array, minItems: 1, maxItems: 358, items: { $ref: '#/$defs/name' }, description: The names of the value elements }
        units: { type: string }
        to: { enum: [fcom, epics, both] }
        destinations:
          type: array
          description: The beam destinations whose beam path includes the device; all by default
          items: { type: integer, minimum: 0, maximum: 15 }
        pv: { $ref: '#/$defs/texts' }
        path: { $ref: '#/$defs/texts' }
        period: { type: string, description: Polling period of a path; 100ms by default }
        encoder: { type: string, description: The encoder whose events provide the angle }
        script: { type: string }
        emulate: { enum: [bpm] }
$defs:
  name: { type: string, pattern: '^[\w:;<>\[\]+-]{1,60}$', description: 'a name of letters, digits, _ and :' }
  texts: { type: [string, array], minItems: 1, maxItems: 358, items: { type: string } }
  handling: { enum: [lowered, omit], description: 'Send the device with lowered quality (the default), or omit it' }
