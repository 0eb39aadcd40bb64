// What psql does in each case is in PostgreSQL's manual, under "SSL Support".
import { execFileSync } from 'node:child_process';
import { chownSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import sql from 'sql-template-tag';
import { afterEach, expect, test, vi } from 'vitest';
import { errorMessage } from '../../src/store/database.ts';
import { openDatabase } from '../../src/store/open-database.ts';
import { findProgram } from '../support/programs.ts';
import { describePostgres, newFile } from './stores.ts';

const OPENSSL = findProgram('OpenSSL', ['openssl']);

afterEach(() => void vi.unstubAllEnvs());

/** Makes a self-signed certificate for `localhost`, and its key beside it. */
function certificate(stem: string): string {
  const flags = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost'.split(' ');
  execFileSync(OPENSSL as string, [...flags, '-keyout', `${stem}.key`, '-out', `${stem}.crt`], { stdio: 'ignore' });
  return `${stem}.crt`;
}

/** Returns `TLS`, `plain`, or why there is no connection. */
async function connection(url: string): Promise<string> {
  try {
    const database = await openDatabase(url, 'read');
    const own = sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`;
    const [row] = await database.all(own).finally(database.close);
    return row?.ssl ? 'TLS' : 'plain';
  } catch (error) {
    return errorMessage(error);
  }
}

describePostgres('sslmode', (server) => {
  test.skipIf(!OPENSSL)('means what it does in psql', async () => {
    vi.stubEnv('HOME', dirname(newFile()));
    const url = await server().newDatabase();
    async function expectEach(cases: Record<string, string | RegExp>, base = url): Promise<void> {
      for (const [query, result] of Object.entries(cases))
        expect.soft(await connection(`${base}?${query}`), query).toMatch(result);
    }
    const admin = new pg.Client(url);
    await admin.connect();
    const data: string = (await admin.query('show data_directory')).rows[0].data_directory;
    await expectEach({
      '': 'plain',
      'sslmode=prefer': 'plain',
      'sslmode=require': 'does not support SSL',
      [`sslmode=require&host=${dirname(data)}`]: 'plain',
      'sslmode=requir': 'sslmode must be one of',
    });

    const own = certificate(join(data, 'server'));
    const other = certificate(newFile());
    chownSync(join(data, 'server.key'), statSync(data).uid, statSync(data).gid);
    await admin.query('alter system set ssl = on');
    await admin.query('select pg_reload_conf()');
    await expect.poll(() => connection(url), { timeout: 20_000 }).toBe('TLS');
    await expectEach({
      'sslmode=disable': 'plain',
      'sslmode=allow': 'plain',
      'sslmode=prefer': 'TLS',
      'sslmode=require': /^TLS$/,
      [`sslmode=require&sslrootcert=${other}`]: /self.signed/,
      'sslmode=verify-ca': 'sslrootcert',
      [`sslmode=verify-ca&sslrootcert=${own}`]: /^TLS$/,
      'sslmode=verify-full': /self.signed/,
      'sslmode=verify-full&sslrootcert=system': /self.signed/,
      [`sslmode=verify-full&sslrootcert=${own}`]: 'does not match',
      'ssl=true': /self.signed/,
    });
    await expectEach({ [`sslmode=verify-full&sslrootcert=${own}`]: /^TLS$/ }, url.replace('127.0.0.1', 'localhost'));

    await admin.query(`copy (select 'hostssl all all 127.0.0.1/32 trust') to '${data}/pg_hba.conf'`);
    await admin.query('select pg_reload_conf()').finally(() => admin.end());
    await expect.poll(() => connection(`${url}?sslmode=allow`), { timeout: 20_000 }).toBe('TLS');
    vi.stubEnv('PGSSLMODE', 'disable');
    await expectEach({ '': 'no encryption', 'sslmode=require': /^TLS$/ });
  });
});
