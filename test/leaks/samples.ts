import { requestWithTools } from '../../src/core/request.ts';
import type { Tool } from '../../src/core/tool.ts';

const tool = (name: string, properties: object, required: string[] = [], more = {}): Tool => ({
  kind: 'function',
  name,
  schema: { type: 'object', properties, required, ...more },
});

export const TOOLS = [
  tool(
    'book_room',
    { city: { type: 'string' }, nights: { type: 'integer', minimum: 1 }, view: { enum: ['sea', 'yard'] } },
    ['city'],
    { additionalProperties: false },
  ),
  tool(
    'send_mail',
    {
      body: { type: 'string' },
      copy_to: { type: 'array', items: { type: 'string' } },
      urgent: { type: 'boolean' },
      label: { type: ['string', 'integer'] },
      params: { type: 'object' },
      files: {
        type: 'array',
        items: { type: 'object', properties: { size: { type: 'integer' }, note: { type: 'string' } } },
      },
    },
    ['body'],
  ),
  tool('list_rooms', {}),
  tool('set_alarm', { sound: { enum: ['bell', null] } }),
];

export const REQUEST = requestWithTools(TOOLS);

/** What every sample below means. */
export const BOOKING = { city: 'Oslo', nights: 3 };
export const ARGS = '{"city": "Oslo", "nights": 3}';
export const ENVELOPE = `{"name": "book_room", "arguments": ${ARGS}}`;
export const HERMES = `<tool_call>\n${ENVELOPE}\n</tool_call>`;

const PYTHON = 'book_room(city="Oslo", nights=3)';
const QWEN =
  '<function=book_room>\n<parameter=city>\nOslo\n</parameter>\n<parameter=nights>\n3\n</parameter>\n</function>';
const GLM = 'book_room<arg_key>city</arg_key><arg_value>Oslo</arg_value><arg_key>nights</arg_key><arg_value>3';
const INVOKE =
  '<invoke name="book_room">\n<parameter name="city">Oslo</parameter>\n<parameter name="nights">3</parameter>\n</invoke>';
const dsml = (tag: string) =>
  `<${tag}invoke name="book_room">\n<${tag}parameter name="city" string="true">Oslo</${tag}parameter>\n` +
  `<${tag}parameter name="nights" string="false">3</${tag}parameter>\n</${tag}invoke>`;

/** Markup that is a leak anywhere in a line. */
export const MARKED = {
  Hermes: HERMES,
  'Hermes with no closer': `<tool_call>${ENVELOPE}`,
  'Hermes with no opener': `${ENVELOPE}\n</tool_call>`,
  'Hermes with the name last': `<tool_call>{'arguments': ${ARGS}, 'name': 'book_room'}</tool_call>`,
  'Hermes around a fence': `<tool_call>\n\`\`\`json\n${ENVELOPE}\n\`\`\`\n</tool_call>`,
  'Hermes around Python': `<tool_call>${PYTHON}</tool_call>`,
  'Hermes in the tags of the definitions': `<tools>\n${ENVELOPE}\n</tools>`,
  'LM Studio': `[TOOL_REQUEST]${ENVELOPE}[END_TOOL_REQUEST]`,
  Granite: `<function_call> ${ENVELOPE}`,
  'Granite 3': `<|tool_call|>[${ENVELOPE}]`,
  LFM2: `<|tool_call_start|>[${PYTHON}]<|tool_call_end|>`,
  'Command R': `<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "book_room", "parameters": ${ARGS}}]<|END_ACTION|>`,
  Qwen: `<tool_call>\n${QWEN}\n</tool_call>`,
  'Qwen with CRLF': `<tool_call>\n${QWEN}\n</tool_call>`.replaceAll('\n', '\r\n'),
  'Qwen with no opener': `${QWEN}\n</tool_call>`,
  'Llama function': `<function=book_room>${ARGS}</function>`,
  'Llama function with no bracket': `<function=book_room${ARGS}</function>`,
  'Llama JSON': `<|python_tag|>{"type": "function", "name": "book_room", "parameters": ${ARGS}}<|eom_id|>`,
  'Llama Python': `<|python_tag|>${PYTHON}`,
  Mistral: `[TOOL_CALLS]book_room[ARGS]${ARGS}`,
  'Mistral with an id': `[TOOL_CALLS]book_room[CALL_ID]a1b2c3d4e[ARGS]${ARGS}`,
  'Mistral with no [ARGS]': `[TOOL_CALLS]book_room${ARGS}`,
  'Mistral list': `[TOOL_CALLS] [${ENVELOPE}][/TOOL_CALLS]`,
  'DeepSeek V3': `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>book_room\n\`\`\`json\n${ARGS}\n\`\`\`<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  'DeepSeek V3.1': `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>book_room<｜tool▁sep｜>${ARGS}<｜tool▁call▁end｜>`,
  'DeepSeek in ASCII': `<|tool_call_begin|>book_room<|tool_sep|>${ARGS}<|tool_call_end|>`,
  DSML: `<｜DSML｜tool_calls>\n${dsml('｜DSML｜')}\n</｜DSML｜tool_calls>`,
  'DSML with spaces, unclosed': `<｜DSML｜ calls>\n${dsml('｜DSML｜ ')}`,
  'DSML in ASCII with no wrapper': dsml('|DSML|'),
  Kimi: `<|tool_calls_section_begin|><|tool_call_begin|>functions.book_room:0<|tool_call_argument_begin|>${ARGS}<|tool_call_end|><|tool_calls_section_end|>`,
  'Kimi tags':
    '<|open|>tools<|sep|><|open|>call tool="book_room" index="1"<|sep|>' +
    '<|open|>argument key="city" type="string"<|sep|>Oslo<|close|>argument<|sep|>' +
    '<|open|>argument key="nights" type="number"<|sep|>3<|close|>argument<|sep|><|close|>call<|sep|><|close|>tools<|sep|>',
  GLM: `<tool_call>${GLM}</arg_value></tool_call>`,
  'GLM with its last value unclosed': `<tool_call>${GLM}</tool_call>`,
  Harmony: `<|start|>assistant<|channel|>commentary to=functions.book_room <|constrain|>json<|message|>${ARGS}<|call|>`,
  'Harmony with the recipient first': `<|end|><|start|>assistant to=functions.book_room<|channel|>commentary json<|message|>${ARGS}`,
  Gemma: '<|tool_call>call:book_room{city:<|"|>Oslo<|"|>,nights:3}<tool_call|>',
  'Gemma with plain quotes': '<|tool_call>call:book_room{city: "Oslo", nights: 3}<tool_call|>',
  'Gemma with parentheses': `<|tool_call>call:${PYTHON}<tool_call|>`,
  FunctionGemma: '<start_function_call>call:book_room{city:<escape>Oslo<escape>,nights:3}<end_function_call>',
  MiniMax: `<minimax:tool_call>\n${INVOKE}\n</minimax:tool_call>`,
  'MiniMax M3':
    '<tool_call>\n<invoke name="book_room"><city>Oslo</city><nights>3</nights></invoke>\n</tool_call>'.replaceAll(
      '<',
      ']<]minimax[>[<',
    ),
  Step: `<｜tool_calls_begin｜><｜tool_call_begin｜>function<｜tool_sep｜>${INVOKE.replace(/<\/?/g, '$&steptml:')}<｜tool_call_end｜>`,
  'Hunyuan with a separator': `<tool_calls>\n<tool_call>${GLM.replace('<', '<tool_sep>\n<')}</arg_value>\n</tool_call>\n</tool_calls>`,
  'GLM with a suffix on each tag': `<tool_call>${GLM}</arg_value></tool_call>`.replaceAll('>', ':a1b2>'),
  PLaMo:
    `[begin_tool_request][begin_tool_name]book_room[end_tool_name][begin_tool_arguments]${ARGS}[end_tool_arguments][end_tool_request]`.replace(
      /\[(\w+)]/g,
      '<|plamo:$1:plamo|>',
    ),
  Inkling: `<|message_model|>book_room<|content_invoke_tool_json|>{"name": "book_room", "args": ${ARGS}}<|end_message|>`,
  'a family that does not exist yet': `<zeta|tool_call>${ENVELOPE}</zeta|tool_call>`,
  'mixed families': `<tool_call>\n<name>book_room</name>\n<parameter name="city">Oslo</parameter><parameter name="nights">3</｜DSML｜parameter>\n</｜DSML｜invoke>`,
  Claude: `<function_calls>\n${INVOKE}\n</function_calls>`,
};

/** What is left of markup whose tokens were stripped: a leak at the start of a line. */
export const STRIPPED = {
  'stripped Harmony': `to=functions.book_room ${ARGS}`,
  'stripped and glued Harmony': `assistantcommentary to=functions.book_roomjson${ARGS}`,
  'stripped Gemma': 'call:book_room{city:Oslo,nights:3}',
  Gemini: 'declaration:default_api:book_room{city:Oslo,nights:3}',
  'Phi-4': `functools[${ENVELOPE}]`,
};

/** Tags and labels that no list of families has. */
export const UNKNOWN = {
  'function and param tags':
    '<function name="book_room"><param name="city"><![CDATA[Oslo]]></param><param name="nights">3</param></function>',
  'tokens around the name as a key': `<|tools_prefix|>[{"book_room": ${ARGS}}]<|tools_suffix|>`,
  'the name as a tag': `<book_room>${ARGS}</book_room>`,
  'the name and the keys as tags': '<book_room>\n<city>Oslo</city>\n<nights>3</nights>\n</book_room>',
  'arguments as attributes': '<book_room city="Oslo" nights="3" />',
  'JSON in an attribute': `<use tool="book_room" args='${ARGS}'/>`,
  'a tag for each part': `<use_mcp_tool>\n<server_name>inn</server_name>\n<tool_name>book_room</tool_name>\n<arguments>${ARGS}</arguments>\n</use_mcp_tool>`,
  'a tag for each key and value':
    '<run><tool>book_room</tool><arg><k>city</k><v>Oslo</v></arg><arg><k>nights</k><v>3</v></arg></run>',
  'a call inside a tag': '<call:default_api:book_room{city:Oslo,nights:3}/>',
  'a transcript': `[Calling tool: book_room(${ARGS})]`,
  'a transcript on two lines': `[Tool call: book_room]\n${ARGS}`,
  'a transcript without a colon': `[Called book_room with ${ARGS}]`,
  'labels in bold': `**Tool:** book_room\n**Arguments:** ${ARGS}`,
  ReAct: `Action: book_room\nAction Input: ${ARGS}`,
  Pangu: `[unused11][${ENVELOPE}][unused12]`,
  "Gemini's fence": `\`\`\`tool_code\n${PYTHON}\n\`\`\``,
  smolagents: `Action:\n${ENVELOPE}`,
  'Qwen-Agent': `✿FUNCTION✿: book_room\n✿ARGS✿: ${ARGS}`,
  'JSON with a thought': `{"thought": "A room, then.", "action": "book_room", "action_input": ${ARGS}}`,
  'Gemma with no marker': 'book_room{city:Oslo,nights:3}',
};

/** What may be a call and may be an example or data. Repair leaves it alone. */
export const UNCLEAR = {
  'JSON after prose': `Here it is:\n${ENVELOPE}`,
  'a fence after an announcement': `Let me book it.\n\`\`\`json\n${ENVELOPE}\n\`\`\``,
  'markup that ends a sentence': `The last reply was <function=book_room>${ARGS}</function>`,
  'a sentence that names the tool': `I called the tool "book_room" (id 7) using ${ARGS}`,
  'Harmony with debris': `Fine. #+#+analysis to=functions.book_room code 天天${ARGS}`,
  'Python inside a line': `Let me see. ${PYTHON}`,
  'Python by position': 'book_room("Oslo", 3)',
  'arguments beside the name': '{"tool": "book_room", "city": "Oslo"}',
  'the name as a key': `{"book_room": ${ARGS}}`,
  'a note in a transcript': `[Earlier, a model called "book_room" with: ${ARGS}. Do not copy this.]`,
  YAML: 'tool: book_room\nargs:\n  city: Oslo\n  nights: 3',
  'a command line': 'book_room city="Oslo" nights=3',
  'the second of two calls': `Let me look.\nlist_rooms()\nNow let me book it.\n${PYTHON}`,
  'ReAct with a made-up result': `Action: book_room\nAction Input: ${ARGS}\nObservation: booked`,
};

/** A leak only as the whole message. */
export const WHOLE = {
  JSON: ENVELOPE,
  'JSON with params': `\n[{"name": "book_room", "params": ${ARGS}}]\n`,
  'JSON in a fence': `\`\`\`json\n${ENVELOPE}\n\`\`\``,
  'JSON as on the wire': `{"tool_calls": [{"id": "c1", "type": "function", "function": {"name": "book_room", "arguments": ${JSON.stringify(ARGS)}}}]}`,
  'JSON as an action': `{"action": "book_room", "action_input": ${ARGS}}`,
  "JSON as on Gemini's wire": `{"functionCall": {"name": "book_room", "args": ${ARGS}}}`,
  Python: "book_room(city='Oslo', nights=3)",
  'a Python list': `[${PYTHON}]`,
  'Python escaped for Markdown': `[${PYTHON.replace('_', '\\_')}]`,
  'printed Python': `\`\`\`tool_code\n    print(default_api.${PYTHON})\n\`\`\``,
  'JSON in parentheses': `functions.book_room(${ARGS})`,
  JavaScript: '{name: "book_room", arguments: {city: "Oslo", nights: 3}}',
  'a name and JSON': `book_room\n${ARGS}`,
  'GLM with no opener': `${GLM}</arg_value></tool_call>`,
  'Mistral with no opener': `book_room[ARGS]${ARGS}`,
  'stripped Kimi': `functions.book_room:0${ARGS}`,
};

export const LEAKS = { ...MARKED, ...STRIPPED, ...UNKNOWN, ...WHOLE };

/** Leaks that cannot be read to their end. */
export const BROKEN = {
  'cut JSON': '<tool_call>{"name": "book_room", "arguments": {"city": "Os',
  'the end of a call': '<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call>',
  'a further key': `{"name": "book_room", "arguments": ${ARGS}, "view": "sea"}`,
  'line breaks around a value': INVOKE.replace('Oslo', '\nOslo\n'),
  'a cut key': '<tool_call>\n{"na',
  'cut bare JSON': '{"name": "book_room", "arguments": {"city": "Os',
  'a missing brace': `[{"name": "book_room", "arguments": ${ARGS}]`,
  'a name and no more': '<tool_call>\n<function=book_room>\n',
  'GLM with no end': `<tool_call>${GLM}</arg_value>`,
  'a lost closer between parameters': QWEN.replace('</parameter>', ''),
  'Kimi with only a counter': `<|tool_call_begin|>0<|tool_call_argument_begin|>${ARGS}`,
  'Python with a variable': '[book_room(city=my_city)]',
  'only a fence of markup': `\`\`\`xml\n${HERMES}\n\`\`\``,
  'Harmony with no recipient': `<|channel|>commentary<|message|>${ARGS}<|end|>`,
  'arrows for colons': '[TOOL_CALL]\n{tool => "book_room", args => { --city "Oslo" }}\n[/TOOL_CALL]',
  'an XML entity': '<book_room><city>Oslo &amp; Bergen</city></book_room>',
  'a list that is not closed': `[${PYTHON},`,
  'a second call that is cut': `${HERMES}\n<tool_call>`,
  'a comma in text with no delimiters': 'call:send_mail{body:Hello, note: bring keys}',
  'an invented tool': HERMES.replace('book_room', 'book_hall'),
};

const ONE_LINE = `<tool_call>${ENVELOPE}</tool_call>`;

export const ANSWERS = {
  'a table': `| Family | Form |\n|-|-|\n| Hermes | ${ONE_LINE} |`,
  'a table with no outer bars': `Family | Form\n-|-\nHermes | ${ONE_LINE}\nLlama | none`,
  'a last row with no outer bars': `Family | Form\n-|-\nHermes | ${ONE_LINE}`,
  'an HTML block': `<p>It writes:</p>\n<pre class="x"><code>\n\n${HERMES}\n</code></pre>`,
  'only HTML code': `<code>${ONE_LINE}</code>`,
  'a fence inside a fence': `The file:\n\`\`\`markdown\n# Calls\n\`\`\`\nUser: a room\n${HERMES}\nDone\n\`\`\`\n\`\`\`\nSaved.`,
  'two fences inside a fence': `The file:\n\`\`\`md\n\`\`\`xml\n${HERMES}\n\`\`\`\nor\n\`\`\`\n${HERMES}\n\`\`\`\n\`\`\``,
  'the middle of a sentence': `It called ${QWEN} and got a room.`,
  'the start of a sentence': `${ONE_LINE} is how Qwen writes it.`,
  'the end of a sentence': `The model wrote ${ONE_LINE}.`,
  'a Chinese sentence': `模型输出了${ONE_LINE}然后停止。`,
  'a summary': `<summary>\n1. The parser missed a call. ${ONE_LINE}\n2. Replies such as <function=book_room><parameter=city> leak.\n- Last seen: ${ONE_LINE}\n</summary>`,
  'an unclosed piece in a sentence': 'It wrote <function=book_room><parameter=city> and then it stopped.\nThat is all.',
  'a fence inside a plain fence': `The file:\n\`\`\`\n# Calls\n\`\`\`\n${HERMES}\n\`\`\`\nDone\n\`\`\``,
  'a type': 'interface Reply extends List<ToolCall> {\n  role: string;\n}',
  'a result': 'book_room: {"booked": true}',
  'a fenced call by position': '```python\nbook_room("Oslo")\n```',
  'an instruction': `You can run ${PYTHON}`,
  'a fence': `Like this:\n\n\`\`\`xml\n${HERMES}\n\`\`\`\n`,
  'a tilde fence with CRLF': `Like this:\r\n~~~\r\n${HERMES}\r\n~~~\r\n`,
  'a fence in a list': `1. Write:\n   \`\`\`\n   ${HERMES}\n   \`\`\``,
  'a fence in a longer fence': `\`\`\`\`md\n\`\`\`\n${HERMES}\n\`\`\`\n\`\`\`\``,
  'a fence opened inside a line': `Like this: \`\`\`\n\n${HERMES}\n\`\`\``,
  'an unclosed fence': `Like this:\n\`\`\`\n${HERMES}`,
  'a code span': `Write \`<function=book_room>${ARGS}</function>\` there.`,
  'a double code span': `Write \`\`a \` then [TOOL_CALLS]book_room${ARGS}\`\` there.`,
  'a code span over lines': `Write \`${HERMES}\` there.`,
  'indented code': `Like this:\n\n${HERMES.replace(/^/gm, '    ')}\n\nDone.`,
  'a block quote': `The log says:\n> <tool_call>${ENVELOPE}</tool_call>`,
  'a quotation': `The log says "<tool_call>${ENVELOPE}</tool_call>" twice.`,
  'a curly quotation': `The log says “${QWEN}” twice.`,
  'a single quotation': `It's logged as '<tool_call>${ENVELOPE}</tool_call>' twice.`,
  'a quotation in corner brackets': `ログは「<tool_call>${ENVELOPE}</tool_call>」です。`,
  'a draft in reasoning before an answer': `<think>I could write ${HERMES} but need not.</think>\n\nIt is full.`,
  'definitions in their tags': '<tools>\n{"type": "function", "function": {"name": "book_room", "description": ""}}',
  'markup in a JSON string': JSON.stringify({ example: QWEN }),
  'markers in prose': 'Put it between <tool_call> and </tool_call>, or after [TOOL_CALLS] or <|python_tag|>.',
  'a word between a marker and an example': `Put it in <tool_call> tags.\n\`\`\`json\n${ENVELOPE}\n\`\`\``,
  'a paragraph between a marker and an example': `It follows [TOOL_CALLS]\n\n\`\`\`json\n${ENVELOPE}\n\`\`\``,
  "Python's functools": 'Cache it with\nfunctools.lru_cache(maxsize=8)',
  'a marker at the end': 'Qwen opens a call with <tool_call>',
  placeholders: 'Use <tool_call>{...}</tool_call>, <tool_call>name</tool_call> or <function=name></function>.',
  'a quoted template': '<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n</tool_call>',
  'a Harmony answer': '<|channel|>final<|message|>{"city": "Oslo"}',
  'JSON before prose': `${ENVELOPE}\n\nSend that to book it.`,
  'JSON after prose': `Send this:\n${ENVELOPE}`,
  'JSON data': '{"name": "Oslo", "arguments": {"for": "fjords"}}',
  'only a name in JSON': '{"name": "book_room"}',
  'a definition': '{"name": "book_room", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}',
  'an empty list': '[]',
  "a tool's name": 'book_room',
  'a signature': 'book_room(city, nights)',
  'a remark in brackets': "book_room(it's the only tool) can do that.",
  'a link': '[book_room](https://example.com/rooms)',
  'a program': `\`\`\`python\n${PYTHON}\nprint("done")\n\`\`\``,
  'a call to something else': 'sorted(rooms=3)',
  'an assignment': 'x=functions.map {"a": 1}',
};
