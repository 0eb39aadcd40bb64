import { type Database, isPostgres } from './database.ts';

/** Only the driver that is needed is loaded. With `access` of `read`, nothing is ever created or changed. */
export async function openDatabase(location: string, access: 'read' | 'write'): Promise<Database> {
  return isPostgres(location)
    ? (await import('./postgres.ts')).openPostgres(location)
    : (await import('./sqlite.ts')).openSqlite(location, access);
}
