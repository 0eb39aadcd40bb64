// The mistakes that the demo's scripted model makes. Each is one that real models are known for.

const tool = (name: string, description: string, properties: object, required: string[]) => ({
  type: 'function',
  function: { name, description, parameters: { type: 'object', properties, required, additionalProperties: false } },
});

export const TOOLS = [
  tool(
    'get_forecast',
    'The weather for the coming days.',
    {
      city: { type: 'string' },
      days: { type: 'integer', minimum: 1, maximum: 14 },
      unit: { enum: ['celsius', 'fahrenheit'] },
    },
    ['city'],
  ),
  tool(
    'book_table',
    'Reserves a table.',
    { place: { type: 'string' }, date: { type: 'string', format: 'date' }, guests: { type: 'integer' } },
    ['place', 'date', 'guests'],
  ),
  tool('send_message', 'Sends a text message.', { to: { type: 'string' }, text: { type: 'string' } }, ['to', 'text']),
];

export interface ScriptedReply {
  text?: string;
  call?: { name: string; arguments: string };
}

export interface Scene {
  title: string;
  question: string;
  /** What the model says first, and then after each round of feedback. The last repeats. */
  replies: ScriptedReply[];
  /** The call that it writes when it is asked under a grammar. Without one it repeats its first. */
  underGrammar?: ScriptedReply;
}

const calls = (name: string, text: string): ScriptedReply => ({ call: { name, arguments: text } });

export const SCENES: Scene[] = [
  {
    title: 'A valid call passes untouched',
    question: 'Will it rain in Bergen?',
    replies: [calls('get_forecast', '{"city": "Bergen"}')],
  },
  {
    title: 'A number sent as a string is repaired',
    question: 'Three days of weather for Porto, please.',
    replies: [calls('get_forecast', '{"city": "Porto", "days": "3"}')],
  },
  {
    title: 'A call written as text becomes a real one',
    question: 'Tell the front desk that I am late.',
    replies: [
      {
        text: '<tool_call>{"name": "send_message", "arguments": {"to": "front desk", "text": "I am late."}}</tool_call>',
      },
    ],
  },
  {
    title: "A missing argument is regenerated under the server's grammar",
    question: 'Book the harbour grill for two on 14 February 2027.',
    replies: [calls('book_table', '{"place": "harbour grill", "date": "2027-02-14"}')],
    underGrammar: calls('book_table', '{"place": "harbour grill", "date": "2027-02-14", "guests": 2}'),
  },
  {
    title: 'So is a call to an invented tool',
    question: 'How warm is Kyoto?',
    replies: [calls('get_weather', '{"city": "Kyoto"}')],
    underGrammar: calls('get_forecast', '{"city": "Kyoto"}'),
  },
  {
    title: 'A value that nobody gave is not made up',
    question: 'Book the tea house on 3 March 2027.',
    replies: [calls('book_table', '{"place": "tea house", "date": "2027-03-03"}'), { text: 'For how many guests?' }],
    underGrammar: calls('book_table', '{"place": "tea house", "date": "2027-03-03", "guests": 4}'),
  },
  {
    title: 'A model that never gets it right',
    question: 'Book the noodle bar for four next Friday.',
    replies: [calls('book_table', '{"place": "noodle bar", "date": "next Friday", "guests": 4}')],
  },
];
