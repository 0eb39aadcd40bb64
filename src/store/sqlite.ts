import { accessSync, chmodSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Libsql from 'libsql';
import sql, { type Sql } from 'sql-template-tag';
import { type Database, errorMessage, quoted, type Transaction } from './database.ts';

const OWNER_ONLY = 0o600;
/** A lock is waited for in short steps. While SQLite itself waits, this thread can neither answer a query nor stop. */
const LOCK_WAIT = { stepMs: 50, totalMs: 3000 };

async function whenUnlocked<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  for (const deadline = performance.now() + LOCK_WAIT.totalMs; ; await sleep(1)) {
    try {
      return await work();
    } catch (error) {
      if (!/database is locked/.test(errorMessage(error)) || performance.now() > deadline) throw error;
    }
  }
}

/** Creates the file so that only its owner can read it. SQLite gives its -wal and -shm files the same mode. */
function prepareFile(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: OWNER_ONLY });
  // Without write access SQLite would open the file read-only, and stay so after the permissions were corrected.
  for (const needed of [path, dirname(path)]) accessSync(needed, constants.W_OK);
  const stats = statSync(path);
  if (stats.isFile() && stats.size === 0) chmodSync(path, OWNER_ONLY);
}

function connect(path: string, access: 'read' | 'write') {
  if (access === 'write') prepareFile(path);
  const { ino } = statSync(path);
  const handle = new Libsql(path);
  handle.exec(`pragma busy_timeout = ${LOCK_WAIT.stepMs}; pragma query_only = ${access === 'read'}`);
  // libsql frees a statement only when it is garbage collected, so each is prepared once.
  const statements = new Map<string, Libsql.Statement>();
  const prepare = (text: string) => statements.get(text) ?? statements.set(text, handle.prepare(text)).get(text);
  return { handle, ino, prepare: prepare as (text: string) => Libsql.Statement, isSetUp: false };
}

export function openSqlite(path: string, access: 'read' | 'write'): Database {
  let open: ReturnType<typeof connect> | undefined;

  /** A file that was deleted or replaced is opened afresh, or writes would go where no one can read them. */
  function connection() {
    if (open && !open.handle.inTransaction && statSync(path, { throwIfNoEntry: false })?.ino !== open.ino) {
      open.handle.close();
      open = undefined;
    }
    open ??= connect(path, access);
    return open;
  }

  const all = <Result>(query: Sql) => whenUnlocked(() => connection().prepare(query.sql).all(query.values) as Result[]);

  const tables = async () =>
    (await all<{ name: string }>(sql`select name from sqlite_master where type = 'table'`)).map(({ name }) => name);

  const transaction: Transaction = {
    all,
    tables,
    dialect: { bytewiseText: 'text', rowKey: 'integer', clustered: 'without rowid' },
    async run(statement) {
      connection().prepare(statement.sql).run(statement.values);
    },
    async insert(table, rows, onConflict = '') {
      if (!rows[0]) return;
      const columns = Object.keys(rows[0]);
      const text = `insert into ${table} (${quoted(columns)}) values (${columns.map(() => '?')}) ${onConflict}`;
      const statement = connection().prepare(text);
      for (const row of rows) statement.run(Object.values(row));
    },
    async size() {
      // Gives the pages that are free back to the file system.
      connection().handle.exec('pragma incremental_vacuum');
      const [used] = await all<{ bytes: number }>(sql`
        select (page_count - freelist_count) * page_size as bytes
        from pragma_page_count, pragma_freelist_count, pragma_page_size`);
      return used?.bytes ?? 0;
    },
  };

  async function setUp({ handle }: ReturnType<typeof connect>): Promise<boolean> {
    const names = await tables();
    if (names.length === 0) handle.exec('pragma auto_vacuum = incremental; pragma journal_mode = wal');
    else if (!names.includes('callsieve_store')) throw new Error("it is another program's database");
    handle.exec('pragma synchronous = normal; pragma journal_size_limit = 4194304');
    return true;
  }

  return {
    all,
    tables,
    async write(work) {
      const current = await whenUnlocked(async () => {
        const opened = connection();
        opened.isSetUp ||= await setUp(opened);
        opened.handle.exec('begin immediate');
        return opened;
      });
      try {
        const result = await work(transaction);
        current.handle.exec('commit');
        return result;
      } finally {
        // A full disk may have rolled it back already.
        if (current.handle.inTransaction) current.handle.exec('rollback');
      }
    },
    async close() {
      open?.handle.close();
      open = undefined;
    },
  };
}
