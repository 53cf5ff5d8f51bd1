/** Import: read into a draft, lay it out, test it, and only then swap it in. */
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { BlindfetchError } from '../../protocol/errors.ts';
import { keyRulesFor } from '../../protocol/kinds/index.ts';
import { type Manifest, parseManifest } from '../../protocol/manifest.ts';
import type { Costs } from '../engine/addon.ts';
import { costsOf, recordsMemory, requireMemory, specOf } from '../engine/schemes.ts';
import { exportImporter, isExport } from './export/read.ts';
import { streamingScheme } from '../dataset/files/classes.ts';
import { type ClassReport, packFiles } from './files/pack.ts';
import { callsOf } from '../kinds/calls.ts';
import { serverKind } from '../kinds/index.ts';
import { isPipe } from '../formats/source.ts';
import { withoutPassword } from '../sources/address.ts';
import { placerFor } from '../store/layout/placer.ts';
import { surveyRecords } from '../store/layout/survey.ts';
import type { Plan } from './plan/planner.ts';
import { estimateTable } from './plan/records.ts';
import { buildIndex } from '../dataset/search/build.ts';
import { checkDatasetName, removeResumeFiles } from '../store/folder.ts';
import { withCurrent } from '../store/lock.ts';
import { makePrivate } from '../store/seal-mark.ts';
import { Store } from '../store/store.ts';
import { resolveAliases } from './aliases.ts';
import { warnOfBuckets, withBatchScheme } from './batch.ts';
import { withDraft } from './draft.ts';
import { filterRate, planFilter, wantsFilter } from './filter-plan.ts';
import { describeSource, ImportContext } from './context.ts';
import { Forecast, planImport } from './forecast.ts';
import { ingest } from './ingest.ts';
import { refuseLosses, refuseUnsealing } from './losses.ts';
import { nextEpoch, publish } from './publish.ts';
import { databaseProvenance, saveProvenance, stateOfFiles, scanSource } from './provenance.ts';
import type { ImportRequest } from './request.ts';
import { resumeFileFor } from './resume.ts';
import { requireSealable, sealDraft } from './sealing.ts';
import { prepareAndTest } from './prepare.ts';
import { keyOfLongest } from './self-test.ts';
import { begin } from '../util/steps.ts';
import { pathBytesOf } from '../../protocol/trust/tree.ts';
import { signImport } from '../dataset/signing/sign.ts';
import { DEFAULT_VALID_FOR } from '../dataset/signing/signer.ts';
import { hashIndex, hashRecords } from '../dataset/signing/tables.ts';
import { objectionTo, requireSignable, SIGNABLE_SCHEME, signerOf } from './signing.ts';

export interface ImportReport {
  manifest: Manifest;
  costs: Costs;
  /** Made from an estimate of the table, before the records are placed. */
  plan: Plan;
  /** What was resolved, replaced or left out, by label. */
  counts: Record<string, number>;
  /** The key with the longest value, where that value makes every lookup fetch several parts. */
  longestKey?: string;
  /** For the kind `files`. */
  classes?: ClassReport[] | undefined;
}

/** Called as soon as each fact is known, so that a refusal does not wait for the whole import. */
function checkLosses(request: ImportRequest, old: Store | undefined, records?: number): void {
  if (!request.replace) refuseLosses(request.name, old, records, signerOf(request)?.publisher);
}

async function build(store: Store, request: ImportRequest): Promise<ImportReport> {
  const { files, name, kind, onStep, onProgress } = request;
  const mayBeFilter = wantsFilter(request);
  const signer = signerOf(request);
  const { hasFiles, loadImporter, openEditor } = serverKind(kind);
  const planOptions = hasFiles ? { ...request, scheme: streamingScheme(request.scheme) } : request;
  // An unknown scheme, or one that holds no records, is refused before any reading.
  if (request.scheme !== 'auto' && !mayBeFilter)
    costsOf(estimateTable(request.scheme, { count: 0, bytes: 0, largest: 0 }));
  const { stamp, bytes } = await scanSource(files, request.data);
  const states = await stateOfFiles(files);
  const inputBytes =
    files.some(isPipe) || (request.table ?? request.sql) !== undefined ? undefined : bytes;
  const forecast = new Forecast(mayBeFilter ? undefined : inputBytes);
  const rules = keyRulesFor(kind);
  const epoch = nextEpoch(request);
  withCurrent(request.data, name, (old) => {
    checkLosses(request, old);
  });
  const context = new ImportContext(request, resumeFileFor(request, stamp));
  const fromExport = !hasFiles && (await isExport(files[0]));
  const checkSealing = (): void => {
    requireSealable(request, context);
    withCurrent(request.data, name, (old) => {
      refuseUnsealing(request, old, context.sealed);
    });
    if (context.sealed) makePrivate(dirname(store.db.name));
  };
  // An export says for itself how it was built.
  if (!fromExport) checkSealing();
  const importer = fromExport ? exportImporter(kind) : await loadImporter();

  store.db.exec('BEGIN');
  const { hasAliases, sizes } = await ingest(store, importer(files, request, context), {
    request,
    context,
    inputBytes,
    forecast,
  });
  checkSealing();
  const sealed = context.sealed ? await sealDraft(store, begin('Sealing', onStep)) : undefined;
  begin('Planning', onStep);
  const editor = await openEditor?.(store, store);
  context.keyOptions = editor?.build(context.count) ?? context.keyOptions;
  const indirect = hasAliases && resolveAliases(store, rules, context.count);
  const isAsLoaded = !sealed && !editor && !hasAliases;
  const survey = await surveyRecords(store, rules, indirect, isAsLoaded ? sizes : undefined);
  withCurrent(request.data, name, (old) => {
    checkLosses(request, old, survey.count);
  });
  const falsePositiveRate = filterRate({
    ...request,
    falsePositiveRate: context.falsePositiveRate,
  });
  if (signer) requireSignable(context.search, falsePositiveRate);
  let plan = await (falsePositiveRate === undefined
    ? planImport(survey, planOptions)
    : planFilter(survey.count, falsePositiveRate, request));
  if (signer && objectionTo(plan.scheme))
    plan = await planImport(survey, { ...planOptions, scheme: SIGNABLE_SCHEME });
  const { scheme } = plan;
  const placer = placerFor({ scheme, falsePositiveRate });
  const { layout, parameters } = await placer.build(store, {
    scheme,
    objective: request.objective,
    workers: request.workers,
    calls: callsOf({ ...request, keyOptions: context.keyOptions }),
    rules,
    indirect,
    survey,
    reserve: signer && pathBytesOf,
    onProgress: begin('Placing', onStep),
  });
  const search =
    context.search &&
    (await buildIndex(
      store,
      { ...context.search, signed: signer && true },
      begin('Indexing', onStep),
    ));
  let manifest = parseManifest({
    name,
    kind,
    scheme,
    epoch,
    records: survey.count,
    importedAt: new Date().toISOString(),
    source: describeSource(request, context.source),
    examples: sealed ? [] : (request.examples ?? context.source.examples ?? []),
    falsePositiveRate,
    keyOptions: context.keyOptions,
    parameters,
    objective: request.objective,
    workers: request.workers,
    batch: request.batch,
    layout,
    search,
    sealed,
  });
  store.manifest = manifest;
  const trees = signer && {
    ...(await hashRecords(store, manifest, begin('Signing', onStep))),
    ...(await hashIndex(store, search)),
  };
  const included = [...context.included.keys()];
  saveProvenance(store, request, {
    stamp: stamp + [...context.included.values()].join(''),
    included,
    states,
    database: databaseProvenance(request, context.databaseColumns),
  });
  store.db.exec('COMMIT');

  const costs = costsOf(specOf(manifest));
  if (request.workers === undefined) requireMemory({ memoryBytes: recordsMemory(manifest) });
  warnOfBuckets(request, costs);
  if (!request.dryRun)
    await prepareAndTest(store, { ...request, warn: onProgress, longest: survey.longest });
  const classes = hasFiles ? await packFiles(store, request) : undefined;
  if (trees && !request.dryRun) {
    const signature = signImport(
      store,
      manifest,
      trees,
      signer,
      request.validFor ?? DEFAULT_VALID_FOR,
    );
    store.manifest = manifest = { ...manifest, signature };
  }
  const isSplit = layout.parts > 1 && !layout.filter;
  const longestKey = isSplit ? keyOfLongest(store, survey.longest) : undefined;
  return { manifest, costs, plan, counts: context.counts, longestKey, classes };
}

/** On any failure, the dataset that was there stays as it was. */
export async function importDataset(asked: ImportRequest): Promise<ImportReport> {
  const request = { ...asked, ...withoutPassword(asked.files) };
  checkDatasetName(request.name);
  const data = request.dryRun ? tmpdir() : request.data;
  const name = request.dryRun ? `blindfetch-dry-run-${process.pid}` : request.name;
  return withDraft(data, name, async (draft) => {
    const store = Store.createDraft(draft);
    try {
      const report = await build(store, withBatchScheme(request));
      if (request.dryRun) return report;
      const { files, settled } = request;
      if (settled && settled.stamp !== (await scanSource(files, data, settled.included)).stamp) {
        throw new BlindfetchError('IMPORT_FAILED', 'The source changed while it was being read.');
      }
      begin('Swapping', request.onStep);
      const cause = request.replace ? 'replace' : 'import';
      const manifest = await publish(store, request, cause, (old) => {
        refuseUnsealing(request, old, report.manifest.sealed ? true : request.sealed);
        checkLosses(request, old, report.manifest.records);
      });
      removeResumeFiles(dirname(draft));
      return { ...report, manifest };
    } finally {
      store.close();
    }
  });
}
