import { expect, it, vi } from 'vitest';
import { Rig as ClusterRig, soon } from '../cluster/test/rig.ts';
import { LocalAnswerer } from './local-answerer.ts';
import { Rig } from './test/rig.ts';

it('spreads the clients over the workers, and moves those of one that dies', async () => {
  const cluster = await ClusterRig.start();
  const [lost] = await cluster.workers(2);
  const rig = await Rig.start({}, { cluster: { nats: cluster.nats } });
  await soon(() => expect(rig.site.server.coordinator!.health.workers).toBe(2));
  const { mock } = vi.spyOn(LocalAnswerer.prototype, 'enrol');
  const [alice, bob] = await rig.gather(2);
  await rig.step();
  expect(new Set(mock.contexts).size).toBe(2);
  await rig.connect(alice, bob);
  alice.phone.say('Before');
  await rig.stepUntil(() => bob.texts.length === 1);

  // Without a word to the others, as in a crash.
  await lost.cluster.nats.close();
  alice.phone.say('After');
  bob.phone.say('Still here');
  const before = mock.calls.length;
  await soon(async () => {
    await rig.exchange.answer();
    expect(mock.calls.length).toBeGreaterThan(before);
    await mock.results.at(-1)!.value;
  });
  const rows = rig.people.map(({ counts }) => counts.rows);
  await soon(async () => {
    await rig.exchange.answer();
    expect(rig.people.map(({ counts }, i) => counts.rows > rows[i])).toEqual([true, true]);
  });
  await rig.stepUntil(() => bob.texts.length === 2 && alice.texts.length === 1);
  expect([bob.texts, alice.texts]).toEqual([['Before', 'After'], ['Still here']]);
});
