$schema: http://json-schema.org/draft-07/schema#
title: A scamp sequence
type: object
required: [steps]
additionalProperties: false
properties:
  description: { type: string }
  parameters:
    type: object
    description: 'Default values by name; null makes a parameter required. ${name} substitutes a parameter.'
    additionalProperties: { type: [string, number, boolean, 'null'], x-text: true }
  needs: { type: array, items: { type: string }, description: 'The bench requirements, if the sequence is a regression test' }
  steps: { $ref: '#/$defs/steps' }
  finally: { $ref: '#/$defs/steps' }
$defs:
  value: { type: [string, number, boolean], x-text: true }
  values: { type: [string, number, boolean, array], x-text: true, items: { $ref: '#/$defs/value' } }
  steps: { type: array, items: { $ref: '#/$defs/step' } }
  step:
    type: object
    additionalProperties: false
    properties:
      name: { type: string, description: The title of this step in the log }
      set: { type: object, minProperties: 1, additionalProperties: { $ref: '#/$defs/values' } }
      exec: { type: string }
      argument: { $ref: '#/$defs/value' }
      wait: { type: string, description: Polls this path until its value satisfies the condition }
      timeout: { type: string }
      expect: { type: string, description: Fails unless the value at this path satisfies the condition }
      equals: { $ref: '#/$defs/values' }
      min: { $ref: '#/$defs/value' }
      max: { $ref: '#/$defs/value' }
      changes: { type: boolean }
      rate:
        type: object
        description: Limits of the change per second
        minProperties: 1
        additionalProperties: false
        properties: { min: { $ref: '#/$defs/value' }, max: { $ref: '#/$defs/value' } }
      over: { type: string, description: 'The time between the two reads of `changes` or `rate`: 1s by default' }
      sleep: { $ref: '#/$defs/value' }
      load: { type: string, description: A configuration file }
      at: { type: string, description: The board or device that the configuration applies to }
      transition: { type: string, description: 'A transition of run control, or a target state' }
      call: { type: string, description: 'A built-in sequence, or a file' }
      with: { type: object, additionalProperties: { $ref: '#/$defs/value' } }
      repeat: { $ref: '#/$defs/values' }
      as: { type: string, description: 'The parameter that receives the zero-based iteration index or the list element' }
      steps: { $ref: '#/$defs/steps' }
