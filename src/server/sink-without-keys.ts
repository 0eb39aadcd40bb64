import type { IncomingHttpHeaders } from 'node:http';
import type { Profile } from '../config/settings.ts';
import type { Failure, Sink } from '../core/events.ts';
import { MASK } from '../recovery/secrets/span.ts';
import { KEY_HEADERS } from '../upstream/headers.ts';

/** A shorter key is a placeholder for a local server, such as `ollama`, and would match ordinary words. */
const MIN_KEY_LENGTH = 8;

/** An upstream's error may quote the key that it was sent, and such a key need have no known shape. */
export const sinkWithoutKeys = (sink: Sink, headers: IncomingHttpHeaders, { upstream, fallback }: Profile): Sink => ({
  emit(event) {
    if (event.event !== 'request_done' || !(event.cause || event.attempts.some(({ cause }) => cause)))
      return sink.emit(event);
    const given = KEY_HEADERS.flatMap((name) => headers[name] ?? []).map((value) => value.replace(/^Bearer +/i, ''));
    const keys = [...given, upstream.apiKey ?? '', fallback?.upstream?.apiKey ?? ''].filter(
      ({ length }) => length >= MIN_KEY_LENGTH,
    );
    const masked = <Failed extends Failure>(failed: Failed): Failed => ({
      ...failed,
      cause: keys.reduce((text, key) => text?.replaceAll(key, MASK), failed.cause),
    });
    sink.emit({ ...masked(event), attempts: event.attempts.map(masked) });
  },
});
