import type { Dialect } from '../dialect.ts';
import { readJsonCalls } from '../readers/envelope.ts';
import { openPlainCalls } from '../readers/plain.ts';

/** Phi-4 mini writes this word before a JSON list of calls. Before anything else it means Python's module. */
const PHI = 'functools';

/** `<tool_call>{"name": ..., "arguments": ...}</tool_call>`, and the families that only renamed the tags. */
export const hermes: Dialect = {
  name: 'Hermes',
  markers: [
    '<tool_call>',
    '<tool_calls>', // Jamba, Hunyuan
    '<function_call>', // Granite
    '<|tool_call|>', // Granite 3
    '<function_calls>', // OLMo
    '<longcat_tool_call>',
    '<TOOLCALL>', // Nemotron
    '<|tool_call_start|>', // LFM2
    '<|action_start|><|plugin|>', // InternLM
    '<|START_ACTION|>', // Command R
    '[TOOL_REQUEST]', // LM Studio's own template
  ],
  lineMarkers: [PHI],
  closers: [
    '</tool_call>',
    '</tool_calls>',
    '</function_call>',
    '</function_calls>',
    '</longcat_tool_call>',
    '</TOOLCALL>',
    '<|tool_call_end|>',
    '<|action_end|>',
    '<|END_ACTION|>',
    '[END_TOOL_REQUEST]',
    '<|im_end|>',
  ],
  open: (cursor, tools, marker) => (marker === PHI && !cursor.sees('[') ? undefined : openPlainCalls(cursor, tools)),
};

/** A call whose opening tag was stripped. Only its closing tag distinguishes it from an example. */
export const hermesUnopened: Dialect = {
  name: hermes.name,
  markers: ['{'],
  open(cursor, tools, marker) {
    cursor.at -= marker.length;
    const calls = readJsonCalls(cursor, tools);
    return calls && cursor.skipSpace().sees('</tool_call>', '<tool_call>') ? () => calls : undefined;
  },
};

/** Tags that models make up for a call. They also hold definitions and data, so the call must name a declared tool. */
export const hermesMistagged: Dialect = {
  name: hermes.name,
  markers: ['<tools>', '<tool_use>'],
  closers: ['</tools>', '</tool_use>'],
  open(cursor, tools) {
    const calls = readJsonCalls(cursor.skipSpace(), tools);
    return calls && (() => calls);
  },
};
