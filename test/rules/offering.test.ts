import { describe, expect, test, vi } from 'vitest';
import type { Policy, RuleSettings, Skill } from '../../src/core/options.ts';
import { requestWithTools } from '../../src/core/request.ts';
import { fullName } from '../../src/core/tool.ts';
import { applyRules } from '../../src/validation/rules/rules.ts';
import { call, codes, findings, ruling, tool } from './support.ts';

const tools = ['clock', 'stock_check', 'note_save', 'note_purge', 'shell', 'crm/search', 'web/search'].map((name) =>
  tool(name),
);
const offered = (settings: RuleSettings, userText = '') => ruling(settings, { tools, userText })?.offered.map(fullName);

test('with no rule on there is no ruling', () => {
  expect(ruling({})).toBeUndefined();
  expect(ruling({ gates: [], skills: [], pinnedTools: [] })).toBeUndefined();
});

test('the history is not parsed for a rule that does not need it', () => {
  const turn = vi.fn();
  const gates = [{ require: ['clock'], beforeTools: ['shell'] }];
  const rules = applyRules(
    { ...requestWithTools(tools), turn },
    { policy: { deny: ['x'] }, gates, maxSteps: 1, maxRepeats: 1 },
  );
  expect(rules).toMatchObject({ narrowing: undefined, holdsText: false, offered: tools });
  expect(turn).not.toHaveBeenCalled();
});

describe('policy', () => {
  const risk: Policy['risk'] = { clock: 'safe', note_purge: 'destructive', 'note_*': 'write', '*_check': 'read' };

  test.each<[Policy, string[]]>([
    [{ risk, maxRisk: 'safe' }, ['clock']],
    [{ risk, maxRisk: 'write' }, ['clock', 'stock_check', 'note_save']],
    [{ risk, maxRisk: 'read', defaultRisk: 'read', deny: ['search'] }, ['clock', 'stock_check', 'shell']],
    [{ allow: ['note_*', 'shell'], deny: ['*_purge'] }, ['note_save', 'shell']],
    [{ allow: ['crm.*'] }, ['crm.search']],
    [{ allow: ['search'], deny: ['crm.search'] }, ['web.search']],
    [{ allow: [] }, []],
  ])('%j offers %j', (policy, names) => {
    expect(offered({ policy })).toEqual(names);
    const without = ruling({ policy }, { tools })?.narrowing?.without;
    expect(without).toEqual(tools.filter((each) => !names.includes(fullName(each))));
  });

  test('refuses a call to a removed tool, and says what is left', () => {
    const policy = { allow: ['clock', 'crm.*'] };
    expect(findings({ policy }, { tools }, call('clock'), call('web/search'))).toEqual([
      {
        code: 'denied_tool',
        tool: 'search',
        path: null,
        call: 1,
        fromRule: true,
        message:
          'this tool is not allowed here; the tools are "clock", "crm.search"; if none of them fits, answer in plain text',
      },
    ]);
  });

  test('refuses a denied tool that the request never declared', () => {
    expect(codes({ policy: { deny: ['rm'] } }, { tools }, call('rm'))).toEqual(['denied_tool']);
    expect(codes({ policy: { maxRisk: 'read' } }, { moreToolsUpstream: true }, call('rm'))).toEqual(['denied_tool']);
  });

  test('calls an invented name unknown, and lets no setting deliver it', () => {
    const policy = { allow: ['clock'] };
    expect(findings({ policy }, { tools }, call('clok'))).toMatchObject([{ code: 'unknown_tool', fromRule: true }]);
  });
});

describe('skills', () => {
  const skill = (...keywords: string[]): Skill => ({ name: 'stock', keywords, tools: ['stock_*', 'note_save'] });

  test.each([
    ['stock', 'How is the STOCK?', true],
    ['stock', 'stocks, please', true],
    ['stock', '查一下ｓｔｏｃｋ吧', true],
    ['库存', '查一下库存吧', true],
    ['склад', 'Что на СКЛАДЕ?', true],
    ['straße', 'STRASSE 1', true],
    ['οδος', 'ΟΔΟΣΤΡΩΜΑ', true],
    ['iade', 'İADE', true],
    ['café', 'cafe\u0301', true],
    ['مخزون', 'والمخزون', true],
    ['in stock', 'is it in\n stock', true],
    ['c++', 'in C++?', true],
    ['art', 'start it', false],
    ['a.c', 'abc', false],
  ])('the keyword %s in %j: %s', (keyword, userText, matches) => {
    expect(offered({ skills: [skill(keyword)] }, userText)).toHaveLength(matches ? 2 : tools.length);
  });

  test('a keyword is found at either end of a very long message', () => {
    const pasted = ' lorem'.repeat(1_000_000);
    for (const userText of [`stock${pasted}`, `${pasted} stock`])
      expect(offered({ skills: [skill('stock')] }, userText)).toHaveLength(2);
  });

  test('the first that matches wins, and one without tools only instructs', () => {
    const skills = [skill('none'), { name: 'polite', keywords: ['b'], instructions: 'Be kind.' }, skill('a')];
    expect(ruling({ skills }, { tools, userText: 'a b' })).toMatchObject({
      offered: tools,
      narrowing: { without: [], instructions: 'Be kind.' },
    });
  });

  test('a skill narrows what the policy leaves, and refuses the rest', () => {
    const settings = { skills: [skill('stock')], policy: { deny: ['note_*'] } };
    expect(offered(settings, 'stock')).toEqual(['stock_check']);
    expect(findings(settings, { tools, userText: 'stock' }, call('clock'))).toMatchObject([
      { code: 'denied_tool', message: expect.stringContaining('not part of the skill stock') },
    ]);
  });
});

describe('pinnedTools', () => {
  const pin = (path: string, maximum: number) => ({ ...tool(path), schema: { properties: { n: { maximum } } } });
  const settings = { pinnedTools: [pin('pay', 10), pin('bank/pay', 100)] };

  test('a call must satisfy the pin, firmly', () => {
    expect(
      findings(settings, {}, call('other', { n: 11 }), call('pay', { n: 10 }), call('pay', { n: 11 })),
    ).toMatchObject([{ code: 'invalid_value', tool: 'pay', path: '/n', call: 2, fromRule: true }]);
  });

  test('a pin holds in any namespace but one that has its own', () => {
    expect(codes(settings, {}, call('shop/pay', { n: 11 }))).toEqual(['invalid_value']);
    expect(codes(settings, {}, call('bank/pay', { n: 11 }))).toEqual([]);
  });

  test('a pin holds where the client declares the tool as free text', () => {
    expect(codes(settings, {}, { ...call('pay', 'a million'), kind: 'freeform' })).toEqual(['malformed_arguments']);
  });
});
