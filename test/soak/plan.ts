// What each request is and what befalls it. The client and the model both work it out from the seed and the number.
import { hash } from 'node:crypto';
import type { Said, ScriptedCall } from '../support/wire/dialect.ts';
import { PATHS, requestBody, type Wording } from '../support/wire/request.ts';

/** The scripted model plays the fallback server too, under this path. */
export const OTHER_SERVER = '/other';

/** Each table gives shares in thousandths. */
const STORIES = {
  valid: 400,
  answer: 130,
  retried: 120,
  resampled: 30,
  leaked: 60,
  repaired: 80,
  regenerated: 60,
  otherModel: 30,
  otherServer: 30,
  rejected: 60,
};
const TROUBLES = {
  none: 919,
  reset: 10,
  resetMidway: 10,
  endMidway: 10,
  stall: 1,
  status: 10,
  notHttp: 10,
  garbageBody: 10,
  garbageMidway: 10,
  falseGzip: 10,
};
const CLIENTS = { stays: 970, leavesAtOnce: 15, leavesMidway: 15 };
const SIZES = { small: 970, large: 30 };
const PROTOCOLS = { chat: 250, responses: 250, messages: 250, ollama: 250 };

/** A story that is about one strategy has a profile of its name, with only that strategy. */
export const profilesFor = (origin: string) => ({
  repaired: { repair: true },
  regenerated: { recovery: ['regenerate'] },
  resampled: { recovery: ['resample'] },
  otherModel: { recovery: ['fallback'], fallback: 'other' },
  otherServer: { recovery: ['fallback'], fallback: { upstream: `${origin}${OTHER_SERVER}/v1` } },
});

/** Each has a schema of its own for a tool of the same name. */
const TENANTS = 50;

export type Trouble = keyof typeof TROUBLES;

export interface Plan extends Omit<Wording, 'protocol'> {
  protocol: keyof typeof PROTOCOLS;
  number: number;
  tenant: string;
  story: keyof typeof STORIES;
  /** What the model says on each attempt. */
  attempts: Said[];
  /** The arguments of the calls that the client is to get. */
  expected: object[];
  trouble: Trouble;
  /** The attempt that the trouble strikes, and how far into it, from 0 to 1. */
  troubleAt: { attempt: number; share: number };
  client: keyof typeof CLIENTS;
}

export const pathOf = ({ protocol }: Plan): string => (protocol === 'ollama' ? '/api/chat' : PATHS[protocol]);

/** Ollama's request has the shape of a Chat Completions one. */
export const bodyOf = (plan: Plan): string =>
  requestBody({ ...plan, protocol: plan.protocol === 'ollama' ? 'chat' : plan.protocol });

/** Stands in everything that belongs to one request. */
export const markOf = (number: number): string => `#${number}#`;

export const hasForeignMark = (text: string, number: number): boolean =>
  text.match(/#\d+#/g)?.some((mark) => mark !== markOf(number)) ?? false;

const toolsOf = (tenant: string) => [
  {
    name: 'ship',
    parameters: {
      type: 'object',
      properties: { tenant: { const: tenant }, order: { type: 'string' }, boxes: { type: 'integer', minimum: 1 } },
      required: ['tenant', 'order', 'boxes'],
      additionalProperties: false,
    },
  },
];

const ship = (given: ScriptedCall['arguments']): ScriptedCall => ({ name: 'ship', arguments: given });

const leakOf = (good: object) => `<tool_call>\n${JSON.stringify(ship(good))}\n</tool_call>`;

const mistakesIn = (good: object): Said[] => [
  { calls: [ship({ ...good, boxes: 'many' })] },
  { calls: [ship({ ...good, boxes: 0 })] },
  { calls: [ship({ ...good, boxes: undefined })] },
  { calls: [ship({ ...good, rush: true })] },
  { calls: [{ name: 'post', arguments: good }] },
  { calls: [ship(good), ship({ ...good, boxes: 1.5 })] },
  { calls: [ship(good)], cut: true },
];

const slipsIn = (good: { boxes: number }): Said[] => [
  { calls: [ship({ ...good, boxes: `${good.boxes}` })] },
  { calls: [{ name: 'functions.ship', arguments: good }] },
  { text: leakOf(good) },
];

function diceFor(seed: number, number: number) {
  const bytes = hash('sha512', `${seed} ${number}`, 'buffer');
  let used = 0;
  const roll = (sides: number) => Math.floor((bytes.readUIntBE(3 * used++, 3) / 2 ** 24) * sides);
  function draw<Name extends string>(shares: Record<Name, number>): Name {
    let left = roll(1000);
    for (const name in shares) {
      left -= shares[name];
      if (left < 0) return name;
    }
    throw new Error('the shares do not add up to 1000');
  }
  return { roll, draw, pick: <Item>(items: Item[]) => items[roll(items.length)] as Item };
}

export function planOf(seed: number, number: number): Plan {
  const { roll, draw, pick } = diceFor(seed, number);
  const mark = markOf(number);
  const story = draw(STORIES);
  const tenantNumber = roll(TENANTS);
  const tenant = `tenant-${tenantNumber}`;
  const good = { tenant, order: mark, boxes: 1 + roll(99) };
  const goods = story === 'valid' && roll(4) === 0 ? [good, { ...good, boxes: 100 }] : [good];
  const right = { calls: goods.map(ship) };
  const neighbours = { calls: [ship({ ...good, tenant: `tenant-${(tenantNumber + 1) % TENANTS}` })] };
  const wrong = () => pick([...mistakesIn(good), neighbours]);
  const text = `Order ${mark} is on its way, naïvely packed 📦. `;
  const stories = {
    valid: () => [right],
    answer: () => [{ text }],
    retried: () => [...(roll(3) === 0 ? [wrong()] : []), wrong(), right],
    leaked: () => [{ text: text + leakOf(good) }, right],
    repaired: () => [pick(slipsIn(good))],
    regenerated: () => [{ calls: [ship({ ...good, boxes: undefined })] }, { text: JSON.stringify(ship(good)) }],
    resampled: () => [wrong(), right],
    otherModel: () => [wrong(), right],
    otherServer: () => [wrong(), right],
    rejected: () => [wrong(), wrong(), wrong()],
  };
  const manner = { text: roll(2) === 0 ? text : undefined, pieces: 8 + roll(40) };
  const attempts: Said[] = stories[story]().map((said) => ({ ...manner, ...said }));
  const filler = draw(SIZES) === 'large' ? 66_000 + roll(200_000) : roll(2000);
  return {
    number,
    protocol: draw(PROTOCOLS),
    stream: roll(2) === 0,
    tools: toolsOf(tenant),
    question: `Ship ${mark} in ${good.boxes} boxes.`.padEnd(filler, ` ${number}`),
    tenant,
    story,
    attempts,
    expected: story === 'answer' || story === 'rejected' ? [] : goods,
    trouble: draw(TROUBLES),
    troubleAt: { attempt: roll(attempts.length), share: roll(1000) / 1000 },
    client: draw(CLIENTS),
  };
}
