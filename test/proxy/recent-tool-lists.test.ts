import { expect, test } from 'vitest';
import { chat } from '../../src/protocols/chat/chat.ts';
import { RecentToolLists } from '../../src/server/recent-tool-lists.ts';
import { Json } from '../../src/util/json/json.ts';

const longList = (name: string) => [{ name, description: 'word '.repeat(500) }];
const requestWith = (tools: object[]) => chat.readRequest(Json.read(JSON.stringify({ tools })));

test('a long list is kept once it has come twice, as a copy of its bytes', () => {
  const recent = new RecentToolLists();
  const tools = longList('search');
  recent.remember(requestWith(tools));
  expect(recent.lists).toEqual([]);
  for (const request of [requestWith(tools), requestWith(tools)]) {
    recent.remember(request);
    request.body.source.join().fill(0);
  }
  expect(recent.lists.map(String)).toEqual([JSON.stringify(tools)]);
});

test('only the newest eight lists are kept', () => {
  const recent = new RecentToolLists();
  for (const name of 'aabbccddeeffgghhii') recent.remember(requestWith(longList(name)));
  expect(recent.lists.map((list) => JSON.parse(`${list}`)[0].name).join('')).toBe('ihgfedcb');
});
