// Connects the `yaml` package's lexer, parser and composer so that only one chunk's syntax tree is in memory.
import { type CST, Composer, Lexer, type LineCounter, type ParsedNode, Parser, type YAMLMap } from 'yaml';

const COMPOSER_OPTIONS = { schema: 'failsafe', uniqueKeys: false };
const LEXEMES_PER_CHUNK = 2000;
/** Number of trailing map entries that stay on the parser stack, because the parser still accesses them. */
const RETAINED_ENTRY_COUNT = 2;

export interface ParseResult {
  readonly contents: ParsedNode | null;
  readonly error: { readonly offset: number; readonly code: string; readonly message: string } | undefined;
}

/** Receives entries that were removed from the front of the block map at `offset`, whose nesting depth is `depth`. */
export type ChunkListener = (offset: number, pairs: YAMLMap.Parsed['items'], depth: number) => void;

function composeDocument(tokens: Iterable<CST.Token>, length: number): ParseResult {
  const [first, second] = new Composer(COMPOSER_OPTIONS).compose(tokens, true, length);
  const error = first.errors.at(0);
  const secondDocumentError = second && { offset: second.range[0], code: 'MULTIPLE_DOCS', message: '' };
  return {
    contents: first.contents,
    error: error ? { offset: error.pos[0], code: error.code, message: error.message } : secondDocumentError,
  };
}

/** Returns false if a chunk has an error. The chunk then stays on the parser stack, so errors are reported in file order. */
function extractChunks(parserStack: readonly CST.Token[], onChunk: ChunkListener): boolean {
  for (const [index, map] of parserStack.entries()) {
    if (map.type !== 'block-map' || map.items.length <= RETAINED_ENTRY_COUNT) continue;
    const value = { ...map, items: map.items.slice(0, -RETAINED_ENTRY_COUNT) };
    const { contents, error } = composeDocument(
      [{ type: 'document', offset: map.offset, start: [], value }],
      map.offset,
    );
    if (error) return false;
    map.items.splice(0, value.items.length);
    // If no token precedes a key, the composer assigns the key the start offset of its map.
    const [{ start, key }] = map.items;
    if (key && start.length === 0) start.push({ type: 'space', offset: key.offset, indent: map.indent, source: '' });
    onChunk(map.offset, (contents as YAMLMap.Parsed).items, index - 1);
  }
  return true;
}

export function parseYamlInChunks(text: string, lines: LineCounter, onChunk: ChunkListener): ParseResult {
  const parser = new Parser(lines.addNewLine);
  function* generateTokens(): Generator<CST.Token> {
    let lexemeCount = 0;
    let canSplit = true;
    lines.addNewLine(0);
    for (const lexeme of new Lexer().lex(text)) {
      // After an anchor or a directive, a chunk may depend on earlier text.
      if (lexeme[0] === '&' || lexeme[0] === '%') canSplit = false;
      yield* parser.next(lexeme);
      if (canSplit && ++lexemeCount % LEXEMES_PER_CHUNK === 0) canSplit = extractChunks(parser.stack, onChunk);
    }
    yield* parser.end();
  }
  return composeDocument(generateTokens(), text.length);
}
