import { StructuredTool, tool } from '@langchain/core/tools';
import { z } from 'zod';

export const formatCity = (city: string) => city.trim();

export const weatherTool = tool(({ city }) => formatCity(city), {
  name: 'get_weather',
  description: 'Gives the forecast.',
  schema: z.object({ city: z.string().describe('Its name in English.'), days: z.number().default(3) }),
});

export class Search extends StructuredTool {
  name = 'search';
  description = 'Searches the notes.';
  schema = z.object({ text: z.string() });
  async _call() {
    return 'nothing';
  }
}

export const tools = [
  weatherTool,
  tool((text) => text, { name: 'echo', description: 'Repeats a text.' }),
  tool(() => 'saved', {
    name: 'note_save',
    description: 'Saves a note.',
    schema: { type: 'object', properties: { title: { type: 'string' } } },
  }),
];
