import type { Tool } from '../core/tool.ts';
import type { WireRequest } from '../protocols/protocol.ts';

const MAX_LISTS = 8;
/** A shorter list is scanned about as quickly as it is compared. */
const MIN_LIST_BYTES = 2048;

/**
 * The long `tools` lists that clients have lately sent more than once. An agent repeats its list in every request, and
 * comparing those bytes with a list that is known to be JSON is much quicker than scanning them again.
 */
export class RecentToolLists {
  /** The newest list comes first. */
  readonly lists: Buffer[] = [];
  /** Requests with equal lists share one array of tools. An array that was seen only once has no bytes here yet. */
  readonly #seen = new WeakMap<readonly Tool[], Buffer | undefined>();

  remember({ body, tools }: WireRequest): void {
    const list = body.get('tools');
    if (list?.kind !== 'array' || list.end - list.start < MIN_LIST_BYTES) return;
    if (!this.#seen.has(tools)) {
      this.#seen.set(tools, undefined);
      return;
    }
    const known = this.#seen.get(tools);
    if (known && this.lists.includes(known)) return;
    // The bytes are copied, because a view of them would keep the whole request body in memory.
    const bytes = known ?? Buffer.from(list.bytes);
    this.#seen.set(tools, bytes);
    if (this.lists.unshift(bytes) > MAX_LISTS) this.lists.pop();
  }
}
