/** Import: read into a draft, lay it out, test it, and only then swap it in. */
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { BlindfetchError, hasCode, messageOf } from '../../protocol/errors.ts';
import { type Kind, keyRulesFor } from '../../protocol/kinds/index.ts';
import type { KeyOptions } from '../../protocol/kinds/types.ts';
import { type Manifest, parseManifest, type Source } from '../../protocol/manifest.ts';
import type { Costs } from '../engine/addon.ts';
import { costsOf, requireMemory, specOf } from '../engine/schemes.ts';
import { loadImporter } from '../importers/index.ts';
import type { ImportOptions, ImportSink } from '../importers/types.ts';
import { placerFor } from '../layout/placer.ts';
import type { Plan } from '../plan/planner.ts';
import type { Objective } from '../plan/prediction.ts';
import { estimateTable } from '../plan/records.ts';
import { checkDatasetName, discardDraft, newDraft } from '../store/folder.ts';
import { Store } from '../store/store.ts';
import { resolveAliases } from './aliases.ts';
import { Forecast, planImport } from './forecast.ts';
import { ingest } from './ingest.ts';
import { nextEpoch, publish } from './publish.ts';
import { selfTest } from './self-test.ts';

export interface ImportRequest extends ImportOptions {
  files: readonly string[];
  data: string;
  name: string;
  kind: Kind;
  scheme: string;
  objective?: Objective;
  source?: Partial<Source>;
  examples?: readonly string[];
  dryRun?: boolean;
  onProgress?: (line: string) => void;
}

export interface ImportReport {
  manifest: Manifest;
  costs: Costs;
  /** Made from an estimate of the table, before the records are placed. */
  plan: Plan;
  /** What was resolved, replaced or left out, by label. */
  counts: Record<string, number>;
  /** The key with the longest value, where that value makes every lookup fetch several parts. */
  longestKey?: string;
}

class Findings implements ImportSink {
  readonly counts: Record<string, number> = {};
  keyOptions: KeyOptions = {};
  source: Partial<Source> = {};

  readonly count = (label: string): void => {
    this.counts[label] = (this.counts[label] ?? 0) + 1;
  };

  setKeyOptions(options: KeyOptions): void {
    this.keyOptions = options;
  }

  describe(source: Partial<Source>): void {
    this.source = { ...this.source, ...source };
  }
}

function describeSource({ source = {}, files }: ImportRequest, found: Partial<Source>): Source {
  const more = files.length > 1 ? ` and ${files.length - 1} more` : '';
  return {
    name: source.name ?? found.name ?? basename(files[0] ?? '') + more,
    date: source.date ?? found.date,
    licence: source.licence ?? found.licence,
    description: source.description,
  };
}

async function build(store: Store, request: ImportRequest): Promise<ImportReport> {
  const { files, name, kind, onProgress = () => undefined } = request;
  // An unknown scheme, or one that holds no records, is refused before any reading.
  if (request.scheme !== 'auto')
    costsOf(estimateTable(request.scheme, { count: 0, bytes: 0, largest: 0 }));
  const forecast = new Forecast(files);
  const rules = keyRulesFor(kind);
  const epoch = nextEpoch(request);
  const findings = new Findings();
  const importer = await loadImporter(kind);

  store.db.exec('BEGIN');
  const records = forecast.watch(importer(files, request, findings), store, request.scheme);
  await ingest(store, records, findings.count, onProgress);
  const indirect = resolveAliases(store, rules, findings.count);
  const plan = await planImport(store, request);
  const { scheme } = plan;
  onProgress(`Placing ${store.count().toLocaleString('en')} records`);
  const { layout, parameters } = await placerFor(scheme).build(store, { scheme, rules, indirect });
  const manifest = parseManifest({
    name,
    kind,
    scheme,
    epoch,
    records: store.count(),
    importedAt: new Date().toISOString(),
    source: describeSource(request, findings.source),
    examples: request.examples ?? [],
    keyOptions: findings.keyOptions,
    parameters,
    layout,
  });
  store.manifest = manifest;
  store.db.exec('COMMIT');

  const costs = costsOf(specOf(manifest));
  requireMemory(costs);
  if (!request.dryRun) {
    onProgress('Preparing and testing the table');
    await selfTest(store, onProgress);
  }
  const longest = store.sql<string>('SELECT key FROM records ORDER BY length(value) DESC LIMIT 1');
  const longestKey = layout.parts > 1 ? longest.pluck().get() : undefined;
  return { manifest, costs, plan, counts: findings.counts, longestKey };
}

/** On any failure, the dataset that was there stays as it was. */
export async function importDataset(request: ImportRequest): Promise<ImportReport> {
  checkDatasetName(request.name);
  const data = request.dryRun ? tmpdir() : request.data;
  const name = request.dryRun ? `blindfetch-dry-run-${process.pid}` : request.name;
  let draft: string | undefined;
  let store: Store | undefined;
  try {
    draft = newDraft(data, name);
    store = Store.createDraft(draft);
    const report = await build(store, request);
    return request.dryRun ? report : { ...report, manifest: await publish(store, request) };
  } catch (error) {
    if (hasCode(error, 'MESSAGE_TOO_LARGE'))
      throw new BlindfetchError('IMPORT_FAILED', error.message);
    if (error instanceof BlindfetchError) throw error;
    throw new BlindfetchError(
      'IMPORT_FAILED',
      `The dataset cannot be written to ${join(data, name)}: ${messageOf(error)}`,
      { cause: error },
    );
  } finally {
    store?.close();
    if (draft) discardDraft(draft);
  }
}
