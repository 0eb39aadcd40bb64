import { keyOfCall } from '../canonical.ts';
import { aboutCall, type Check } from './context.ts';

/** A few equal calls may be meant, such as three rolls of a die. This many are usually a model that is stuck in a loop. */
const MANY = 10;

/** Suspects a reply that makes the same call many times. Each such call is reported once, at its second copy. */
export const checkDuplicateCalls: Check = ({ calls }) => {
  if (calls.length < MANY) return [];
  const copies = new Map<string, number[]>();
  for (const [position, call] of calls.entries()) {
    const key = keyOfCall(call);
    const positions = copies.get(key) ?? [];
    positions.push(position);
    copies.set(key, positions);
  }
  return [...copies.values()].flatMap(({ length, 1: position = 0 }) => {
    const call = calls[position];
    if (length < MANY || !call) return [];
    const message = `this same call was made ${length} times in one reply; make it once, unless every copy is meant`;
    return [{ ...aboutCall(call, 'duplicate_calls', message), call: position, suspected: true as const }];
  });
};
