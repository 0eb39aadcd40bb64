import type { Call } from '../../core/reply.ts';
import type { Json } from '../../util/json/json.ts';
import { asObject } from '../../util/json/value.ts';
import { textIn } from '../common/history.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { AssistantMessage } from './wire-types.ts';

/** Google documents this value for calls that Gemini did not make. */
const NO_SIGNATURE = { google: { thought_signature: 'skip_thought_signature_validator' } };

const isSigned = (extraContent: unknown) => Boolean(asObject(asObject(extraContent).google).thought_signature);

/** Gemini refuses a history in which the first call of a step has no thought signature. */
export function withThoughtSignature(
  calls: Call[],
  message: Unchecked<AssistantMessage>,
  body: Json,
  model = '',
): Call[] {
  const [first, ...others] = calls;
  if (!first || isSigned(first.opaque?.extra_content)) return calls;
  const isGemini =
    /gemini/i.test(`${model} ${textIn(body, 'model')}`) ||
    isSigned(message.extra_content) ||
    body.bytes.includes('"thought_signature"');
  return isGemini ? [{ ...first, opaque: { ...first.opaque, extra_content: NO_SIGNATURE } }, ...others] : calls;
}
