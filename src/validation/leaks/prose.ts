// What the words around a call say about it. The phrases are English, as most models' are; other text gives no hint.

const STATES_INTENT =
  /^(?:(?:ok(?:ay)?|sure|alright|great|now|next|first|then|so|thought)\W+)*(?:let me|let['’]s|i['’]ll|i will|i(?: a|['’])m going to|i need to|(?:check|search|look|read|fetch|runn|call|gett|open|writ|creat|sav|updat)ing)\b/i;
/** With these, the next step is the user's. */
const WAITS_FOR_USER = /[?？]|\b(?:know|please|wait|you(?:r \w+)? (?:to|first)|(?:if|once|when|whenever) you)\b/i;
const NAMES_EXAMPLE =
  /\b(?:for (?:example|instance)|(?:an?|this|the following) (?:\w+ )?(?:example|sample)|e\.g\.)(?![\w.]\w)/i;
const LEADS_TO_EXAMPLE =
  /\b(?:examples?|usage|such as|like (?:this|so)|looks? like|would (?:be|look)|show you|you(?:['’]d| can| could| would| should| may| might)|(?:send|use|paste|run|try) this)\b|\b(?:format|syntax|template|writes|wrote|emits|emitted|returned)\W*$/i;

export const lastSentence = (text: string): string =>
  text
    .trimEnd()
    .split(/(?<=[.!?])(?<!e\.g\.)\s+|\n+/)
    .at(-1) ?? '';

export const waitsForUser = (sentence: string): boolean => WAITS_FOR_USER.test(sentence);

/** Whether the model says that it is about to do something. */
export const statesIntent = (sentence: string): boolean => STATES_INTENT.test(sentence) && !waitsForUser(sentence);

/** A finished sentence has to speak of an example. An unfinished one leads into what follows it. */
export const introducesExample = (sentence: string): boolean =>
  NAMES_EXAMPLE.test(sentence) || (!/[.!?]$/.test(sentence) && LEADS_TO_EXAMPLE.test(sentence));
