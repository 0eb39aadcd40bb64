/** Which request paths belong to a protocol, and where they lead on the upstream. */
export interface Routing {
  /** What clients put before the protocol's path, such as `/v1`. Other paths under it are relayed unchecked. */
  prefix: string;
  /**
   * With `baseUrl`, the path of `upstream.url` takes the place of the prefix. With `server`, the prefix is kept and
   * follows the server's root, which is `upstream.url` without its `/v1`.
   */
  upstreamRoot: 'baseUrl' | 'server';
  /** Matches a segment that clients use in place of the prefix, or the prefix's own last segment. */
  prefixSegment: RegExp;
  /** Whether an upstream could take this path, which is decoded and in lower case, for the protocol's checked route. */
  isCheckedPath(path: string): boolean;
  /** Whether another path, given as decoded segments, is part of this API, so that its errors take this API's shape. */
  ownsPath?(segments: readonly string[]): boolean;
  /** Whether a request other than a read may change the server's models or account at this path, which is as above. */
  mayChangeServer?(path: string): boolean;
}

/** The routing of a protocol that is served at `path` under `/v1`. Azure's clients write `/openai` there instead. */
export const routingUnderV1 = (path: string): Routing => ({
  prefix: '/v1',
  upstreamRoot: 'baseUrl',
  prefixSegment: /^(v1|openai)$/i,
  isCheckedPath: (requested) => requested.endsWith(path),
});
