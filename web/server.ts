/** The app's one way to its server. */
import { connect, type Dataset, type DatasetSummary, listDatasets } from '../client/browser.ts';

/** The folder that the page came from, so the API is found under a sub-path too. */
const SERVER = new URL('.', location.href);

const connections = new Map<string, Promise<Dataset>>();

export function fetchDatasets(signal: AbortSignal): Promise<DatasetSummary[]> {
  return listDatasets(SERVER, { signal });
}

/**
 * A connection lasts as long as the tab, so its keys are uploaded once however the visitor moves
 * between pages. Only one that fails to open is forgotten: no result ever replaces a connection.
 */
export function connectionTo(dataset: string): Promise<Dataset> {
  let connection = connections.get(dataset);
  if (!connection) {
    connection = connect(SERVER, dataset);
    connections.set(dataset, connection);
    connection.catch(() => connections.delete(dataset));
  }
  return connection;
}
