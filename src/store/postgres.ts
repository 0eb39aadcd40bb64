import pg from 'pg';
import sql, { bulk, raw, type Sql } from 'sql-template-tag';
import { BYTES_PER_COUNT, type Database, errorMessage, type Queries, quoted, type Transaction } from './database.ts';
import { tlsVariants } from './postgres-tls.ts';

/** Any number would do, as long as every replica takes the same lock. */
const WRITE_LOCK = 0x63616c6c;
/** A statement takes at most 65,535 values. */
const ROWS_AT_ONCE = 1000;

/** pg would return sums and big integers as strings. All of the store's fit in a JavaScript number. */
const types = new pg.TypeOverrides();
for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);

function queriesBy(query: (text: string, values: unknown[]) => Promise<pg.QueryResult>): Queries {
  const all = async <Result>({ text, values }: Sql) => (await query(text, values)).rows as Result[];
  const visible = sql`select relname from pg_class where relname like 'callsieve%' and pg_table_is_visible(oid)`;
  return { all, tables: async () => (await all<{ relname: string }>(visible)).map(({ relname }) => relname) };
}

function transactionOn(client: pg.PoolClient): Transaction {
  const { all, tables } = queriesBy((text, values) => client.query(text, values));
  return {
    all,
    tables,
    dialect: { bytewiseText: 'text collate "C"', rowKey: 'bigint', clustered: '' },
    async run(statement) {
      await all(statement);
    },
    async insert(table, rows, onConflict = '') {
      const into = raw(`${table} (${quoted(Object.keys(rows[0] ?? {}))})`);
      for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
        const values = bulk(rows.slice(at, at + ROWS_AT_ONCE).map(Object.values));
        await all(sql`insert into ${into} values ${values} ${raw(onConflict)}`);
      }
    },
    /** PostgreSQL's files do not shrink when rows are deleted, so this measures what the rows hold. */
    async size() {
      const [held] = await all<{ bytes: number }>(sql`
        select (select position from callsieve_store) - coalesce(
            (select min(position) from callsieve_requests), (select position from callsieve_store))
          + (select coalesce(sum(octet_length(schema)), 0) from callsieve_schemas)
          + (select count(*) * ${BYTES_PER_COUNT} from callsieve_counts) as bytes`);
      return held?.bytes ?? 0;
    },
  };
}

/** In any other encoding, a batch with a character that it lacks would fail on every try. */
async function requireUnicode(client: pg.PoolClient): Promise<void> {
  const [{ server_encoding: encoding }] = (await client.query('show server_encoding')).rows;
  if (encoding === 'UTF8' || encoding === 'SQL_ASCII') return;
  throw new Error(`its encoding is ${encoding}, and UTF8 is needed`);
}

function createPool(url: string): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: 'callsieve',
    max: 3,
    connectionTimeoutMillis: 5000,
    query_timeout: 30_000,
    keepAlive: true,
    types,
  });
  // A lost connection also fails the query that needs it, and is reported there.
  return pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
}

/** Tries each way of connecting in turn, with TLS and without, unless one has a connection to spare. */
async function connect(pools: pg.Pool[]): Promise<pg.PoolClient> {
  const errors: Error[] = [];
  for (const pool of pools.toSorted((a, b) => b.idleCount - a.idleCount)) {
    try {
      return await pool.connect();
    } catch (error) {
      // A server that does not answer would make the next way wait as long again.
      if (/timeout/.test(errorMessage(error))) throw error;
      errors.push(error as Error);
    }
  }
  throw errors.find(({ message }) => !/does not support SSL/.test(message)) ?? errors[0];
}

export function openPostgres(url: string): Database {
  const pools = tlsVariants(url).map(createPool);

  async function withClient<Result>(use: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const client = await connect(pools);
    try {
      const result = await use(client);
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls a transaction back, and works even if the server no longer answers.
      client.release(true);
      throw error;
    }
  }

  return {
    ...queriesBy((text, values) => withClient((client) => client.query(text, values))),
    write: (work) =>
      withClient(async (client) => {
        // The timeout frees the lock if this replica hangs or is cut off while it holds it.
        await client.query(`
          begin isolation level read committed;
          set local idle_in_transaction_session_timeout = '15s';
          select pg_advisory_xact_lock(${WRITE_LOCK})`);
        await requireUnicode(client);
        const result = await work(transactionOn(client));
        await client.query('commit');
        return result;
      }),
    async close() {
      await Promise.all(pools.map((pool) => pool.end()));
    },
  };
}
