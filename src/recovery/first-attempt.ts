import { createHash } from 'node:crypto';
import { ApiError } from '../core/api-error.ts';
import { refusesSchema } from '../protocols/upstream-errors.ts';
import type { Json } from '../util/json/json.ts';
import type { Exchange } from './exchange.ts';
import { toolLists, withFittedSchemas } from './fit-schemas.ts';
import type { Refused } from './known-refusals.ts';
import type { RequestContext } from './request-context.ts';
import type { Candidate } from './strategy.ts';

/** A refusal is remembered for one list of tools, so that a client whose schemas the server takes still has them sent. */
function refusalOfTools(body: Json): Refused {
  const hash = createHash('sha256');
  for (const list of toolLists(body)) hash.update(list.bytes);
  return `schemas ${hash.digest('base64')}`;
}

/** Sends the client's request, with its schemas fitted where `fitSchemas` says so. */
export async function askFirst(body: Json, context: RequestContext, exchange: Exchange): Promise<Candidate> {
  const { settings, refusals, sink, about } = context;
  if (settings.fitSchemas === 'never') return exchange.ask({ body });
  // The first test spares nearly every request the hash.
  if (
    settings.fitSchemas === 'always' ||
    (refusals.has(context, 'schemas') && refusals.has(context, refusalOfTools(body)))
  )
    return exchange.ask({ body: withFittedSchemas(body) });

  try {
    return await exchange.ask({ body });
  } catch (refusal) {
    const fitted = refusal instanceof ApiError && refusesSchema(refusal) ? withFittedSchemas(body) : body;
    if (fitted === body) throw refusal;
    const candidate = await exchange.ask({ body: fitted }).catch((error: unknown) => {
      // The first refusal is the one that speaks of the schemas as the client wrote them.
      throw error instanceof ApiError && refusesSchema(error) ? refusal : error;
    });
    refusals.add(context, 'schemas');
    refusals.add(context, refusalOfTools(body));
    const message =
      "The upstream refused the tools' schemas, so it is sent simpler ones. The originals are still enforced.";
    sink.emit({ event: 'schemas_fitted', requestId: about.requestId, message });
    return candidate;
  }
}
