export const get_weather = (city: string) => city;

export const formatCity = (city: string) => city.trim();

export const tools = [
  {
    type: 'function' as const,
    function: {
      name: 'get_weather',
      description: 'Gives the forecast.',
      parameters: { type: 'object', properties: { city: { type: 'string', minLength: 2 } }, required: ['city'] },
    },
  },
];
