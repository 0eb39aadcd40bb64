import { jsonSchema, tool } from 'ai';
import { z } from 'zod';

export const weatherInput = z.object({
  city: z.string().describe('Its name in English.'),
  days: z.number().default(3),
});

export const formatCity = (city: string) => city.trim();

export const weatherTool = tool({
  description: 'Gives the forecast.',
  inputSchema: weatherInput,
  execute: ({ city }) => formatCity(city),
});

export const tools = {
  get_weather: weatherTool,
  note_save: tool({
    description: 'Saves a note.',
    inputSchema: jsonSchema({ type: 'object', properties: { title: { type: 'string' } } }),
    strict: true,
  }),
};
