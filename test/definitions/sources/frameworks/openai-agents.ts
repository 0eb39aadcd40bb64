import { Agent, tool } from '@openai/agents';
import { z } from 'zod';

export const formatCity = (city: string) => city.trim();

export const weatherTool = tool({
  name: 'get_weather',
  description: 'Gives the forecast.',
  parameters: z.object({ city: z.string().describe('Its name in English.'), days: z.number().nullable() }),
  execute: ({ city }) => formatCity(city),
});

const billing = new Agent({ name: 'Billing', tools: [weatherTool] });
const translator = new Agent({ name: 'Translator' });

export const agent = new Agent({
  name: 'Desk',
  tools: [weatherTool, translator.asTool({ toolName: 'translate', toolDescription: 'Translates a text.' })],
  handoffs: [billing],
});
