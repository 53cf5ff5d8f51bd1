/** What `import` prints when it has built a dataset. */
import { formatBytes } from '../../protocol/bytes.ts';
import { widthOf } from '../../protocol/fanout.ts';
import { formatRate } from '../../protocol/filter.ts';
import { type Manifest, summarise } from '../../protocol/manifest.ts';
import type { SearchSpec } from '../../protocol/search/spec.ts';
import { callBytes } from '../../protocol/whole-table.ts';
import type { Costs } from '../engine/addon.ts';
import { aliasCostsOf, recordsMemory } from '../engine/schemes.ts';
import type { ImportReport } from '../import/pipeline.ts';
import { serverKind } from '../kinds/index.ts';
import { counted, print, printTable } from './output.ts';
import { printPlan } from './plan.ts';
import { classRows } from './size-classes.ts';

interface ReportFlags {
  scheme: string;
  dryRun?: boolean;
  json?: boolean;
}

async function searchLine(spec: SearchSpec): Promise<[string, string]> {
  if (spec.downloadBytes !== undefined)
    return [
      'search',
      `by each client, in an index of ${formatBytes(spec.downloadBytes)} that it downloads`,
    ];
  const { searchCosts } = await import('../dataset/search/sizing.ts');
  const { queryBytes, responseBytes, memoryBytes } = searchCosts(spec);
  const way =
    spec.mode === 'exact' ? 'exact scores' : `each word's best ${spec.depth ?? 0} postings`;
  const traffic = `${formatBytes(queryBytes)} up, ${formatBytes(responseBytes)} down`;
  return ['search', `${way}; ${traffic}; ${formatBytes(memoryBytes)} more memory`];
}

function callTraffic(manifest: Manifest, costs: Costs, keys: number): string {
  const call = callBytes(manifest, costs, keys, manifest.layout.parts, aliasCostsOf(manifest));
  return `${formatBytes(call.sentBytes)} up, ${formatBytes(call.receivedBytes)} down`;
}

export async function printReport(report: ImportReport, flags: ReportFlags): Promise<void> {
  const { manifest, costs, plan, counts, classes } = report;
  const { rows, rowBytes, parts, indirect } = manifest.layout;
  const queries = widthOf(manifest) * (parts + (indirect ? 1 : 0));
  if (flags.json) {
    const { keyBytes, hintBytes, queryBytes, responseBytes } = costs;
    const memoryBytes = recordsMemory(manifest);
    const { bucketKeys, bucketQueryBytes, bucketResponseBytes } = costs;
    const sizes = { keyBytes, hintBytes, queryBytes, responseBytes, memoryBytes };
    const buckets = { bucketKeys, bucketQueryBytes, bucketResponseBytes };
    const dryRun = flags.dryRun ?? false;
    print(
      JSON.stringify({
        ...summarise(manifest),
        rows,
        rowBytes,
        queries,
        ...sizes,
        ...buckets,
        classes,
        counts,
        plan,
        dryRun,
      }),
    );
    return;
  }
  const verb = flags.dryRun ? 'Would import' : 'Imported';
  const records = counted(manifest.records, 'record');
  print(`${verb} ${records} as "${manifest.name}" (${manifest.kind}, epoch ${manifest.epoch}).`);
  const traffic = callTraffic(manifest, costs, 1);
  const keys = costs.keyBytes > 0 ? `, after ${formatBytes(costs.keyBytes)} of keys` : '';
  const hint = costs.hintBytes > 0 ? `, after a hint of ${formatBytes(costs.hintBytes)}` : '';
  const rate = manifest.falsePositiveRate;
  const filter: [string, string][] =
    rate === undefined ? [] : [['filter', `at most ${formatRate(rate)} absent hashes is found`]];
  const tableRows: [string, string][] = [
    ['table', `${rows.toLocaleString('en')} × ${formatBytes(rowBytes)}`],
    ['memory', formatBytes(recordsMemory(manifest))],
    ['lookup', traffic + keys + hint],
  ];
  const { batch = serverKind(manifest.kind).batch ?? 1 } = manifest;
  if (batch > 1) tableRows.push([`${batch} keys`, callTraffic(manifest, costs, batch)]);
  const { signed } = summarise(manifest);
  printTable([
    ['scheme', flags.scheme === 'auto' && !classes ? plan.reason : manifest.scheme],
    ...(classes ? classRows(classes) : tableRows),
    ...filter,
    ...(signed ? [['signed', `until ${signed.expiresAt}`] as [string, string]] : []),
    ...(manifest.sealed
      ? [['sealed', 'for tokens with a quota: see `token add`'] as [string, string]]
      : []),
    ...(manifest.search ? [await searchLine(manifest.search)] : []),
    ...Object.entries(counts).map(([label, count]): [string, string] => [
      count.toLocaleString('en'),
      label,
    ]),
  ]);
  if (flags.dryRun && !classes) {
    print('\nEstimated before placing the records:');
    printPlan(plan);
  }
}
