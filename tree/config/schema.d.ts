/** Compiled by tools/build/schema-plugin.js. */
declare module '*.schema.yml' {
  const validate: import('ajv').ValidateFunction;
  export default validate;
}
