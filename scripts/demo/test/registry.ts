import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { create } from 'tar';
import { onTestFinished, vi } from 'vitest';

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'blindfetch-demo-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** A local npm registry and Python index, which the environment names for the rest of the test. */
export async function mockRegistry() {
  const folder = temporaryFolder();
  const routes = new Map();
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization });
    const body = routes.get(request.url);
    response.writeHead(body ? 200 : 404).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;

  vi.stubEnv('PIP_INDEX_URL', `${origin}/simple/`);
  vi.stubEnv('npm_config_registry', origin);
  vi.stubEnv('npm_config_cache', join(folder, 'npm-cache'));
  vi.stubEnv('npm_config_update_notifier', 'false');
  vi.stubEnv('no_proxy', '127.0.0.1');
  const progress = vi.spyOn(console, 'error').mockReturnValue();
  onTestFinished(() => {
    progress.mockRestore();
    vi.unstubAllEnvs();
    server.close();
  });

  function publishWheel(name, content) {
    const archive = `${name}-1.0-py3-none-any.whl`;
    const wheel = zipSync(
      { 'other.txt': strToU8('other'), 'data.txt': strToU8(content) },
      { mtime: '2020-01-01' },
    );
    const links = [`${name}-0.9.tar.gz`, archive].map(
      (file) => `<a href="../../f/${file}#x">x</a>`,
    );
    routes.set(`/simple/${name}/`, links.join('\n'));
    routes.set(`/f/${archive}`, wheel);
    const pin = { archive, sha256: sha256(wheel), member: 'data.txt' };
    return { registry: 'PyPI', name, version: '1.0', ...pin };
  }

  function publishTarball(name, content, scripts = {}) {
    const version = '1.0.0';
    const archive = `${name}-${version}.tgz`;
    mkdirSync(join(folder, 'package'));
    writeFileSync(join(folder, 'package/package.json'), JSON.stringify({ name, version, scripts }));
    writeFileSync(join(folder, 'package/data.txt'), content);
    create({ cwd: folder, file: join(folder, archive), gzip: true, sync: true }, ['package']);
    const tarball = readFileSync(join(folder, archive));
    const release = { name, version, dist: { tarball: `${origin}/${archive}` } };
    routes.set(`/${name}`, JSON.stringify({ name, versions: { [version]: release } }));
    routes.set(`/${archive}`, tarball);
    const pin = { archive, sha256: sha256(tarball), member: 'package/data.txt' };
    return { registry: 'npm', name, version, ...pin };
  }

  return { origin, routes, requests, publishWheel, publishTarball };
}
