/** An ordinary Firefox, driven over WebDriver BiDi. Playwright needs a build of its own. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { WebSocket } from 'ws';

/** Remote control already turns off updates and telemetry. These keep the rest at home too. */
const PREFERENCES = {
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'dom.ipc.processPrelaunch.enabled': false,
};

async function endpointIn(log: Readable): Promise<string> {
  let text = '';
  for await (const line of createInterface(log)) {
    const endpoint = /WebDriver BiDi listening on (ws:\S+)/.exec(line)?.[1];
    if (endpoint) return endpoint;
    text += `${line}\n`;
  }
  throw new Error(`Firefox did not start:\n${text}`);
}

/** Opens `url`, and lends `use` a way to get an expression's value as text. */
export async function inFirefox(
  program: string,
  url: string,
  use: (evaluate: (expression: string) => Promise<string>) => Promise<void>,
): Promise<void> {
  const profile = await mkdtemp(join(tmpdir(), 'blindfetch-firefox-'));
  const lines = Object.entries(PREFERENCES).map(([name, on]) => `user_pref("${name}", ${on});\n`);
  await writeFile(join(profile, 'user.js'), lines.join(''));
  const args = ['--headless', '--no-remote', '--profile', profile, '--remote-debugging-port', '0'];
  const child = spawn(program, [...args, 'about:blank'], { stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  try {
    const socket = new WebSocket(`${await endpointIn(child.stderr)}/session`);
    child.stderr.resume();
    await once(socket, 'open');
    // Commands go one at a time, and no event is subscribed to, so the next message is the answer.
    const send = async (method: string, params: object) => {
      socket.send(JSON.stringify({ id: 1, method, params }));
      const answer = JSON.parse(String((await once(socket, 'message'))[0]));
      if (answer.type !== 'success') throw new Error(`${method}: ${answer.message}`);
      return answer.result;
    };
    await send('session.new', { capabilities: {} });
    const [{ context }] = (await send('browsingContext.getTree', {})).contexts;
    await send('browsingContext.navigate', { context, url, wait: 'complete' });
    await use(async (expression) => {
      const params = { expression, target: { context }, awaitPromise: true };
      return String((await send('script.evaluate', params)).result?.value);
    });
  } finally {
    child.kill();
    await exited;
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
