/** The app's one way to its server. */
import {
  Admin,
  type BrowserDataset,
  connect,
  type DatasetSummary,
  forgetKeys,
  listDatasets,
} from '../client/browser.ts';
import { hasAgreed, recordChoice, watchOtherTabs } from './consent.ts';

/** The folder that the page came from, so the API is found under a sub-path too. */
const SERVER = new URL('.', location.href);

const connections = new Map<string, Promise<BrowserDataset>>();

export function fetchDatasets(signal: AbortSignal): Promise<DatasetSummary[]> {
  return listDatasets(SERVER, { signal });
}

/** Rejects unless the server takes `token`. */
export async function adminWith(token: string): Promise<Admin> {
  const admin = new Admin(SERVER, token);
  await admin.check();
  return admin;
}

/**
 * A connection lasts as long as the tab, so its keys are uploaded once however the visitor moves
 * between pages. Only one that fails to open is forgotten: no result ever replaces a connection.
 */
export function connectionTo(dataset: string): Promise<BrowserDataset> {
  let connection = connections.get(dataset);
  if (!connection) {
    connection = connect(SERVER, dataset, { keepKeys: hasAgreed(dataset) });
    connections.set(dataset, connection);
    connection.catch(() => connections.delete(dataset));
  }
  return connection;
}

async function followChoice(dataset: string): Promise<void> {
  const connection = await connections.get(dataset)?.catch(() => undefined);
  await connection?.keepKeys(hasAgreed(dataset));
}

/** Taking the choice back deletes the keys at once, even while the server is down. */
export async function chooseToKeepKeys(dataset: string, agreed: boolean): Promise<void> {
  recordChoice(dataset, agreed);
  try {
    await Promise.all([followChoice(dataset), agreed || forgetKeys(SERVER, dataset)]);
  } catch (error) {
    recordChoice(dataset, false);
    throw error;
  }
}

watchOtherTabs(() => void Promise.allSettled([...connections.keys()].map(followChoice)));
