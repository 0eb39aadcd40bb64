import type { Reply } from '../core/reply.ts';
import { type Fields, isObject } from '../util/json/value.ts';

function addCounts(a: Fields, b: Fields): Fields {
  const sums = Object.entries(a).map(([key, value]) => {
    const other = b[key];
    if (typeof value === 'number' && typeof other === 'number') return [key, value + other];
    return [key, isObject(value) && isObject(other) ? addCounts(value, other) : (value ?? other)];
  });
  return { ...b, ...Object.fromEntries(sums) };
}

/** The reply with the token counts of the earlier attempts added to its own. */
export function withAllUsage(reply: Reply, earlier: Reply[]): Reply {
  const counts = [reply, ...earlier].map(({ usageFields }) => usageFields).filter(isObject);
  return counts.length === 0 ? reply : { ...reply, changed: true, usageFields: counts.reduce(addCounts) };
}
