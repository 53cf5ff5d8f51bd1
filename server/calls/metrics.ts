/** Totals alone: no figure here tells one client from another. */
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

const SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.48, 1, 2.5];

export class CallMetrics {
  readonly registry = new Registry();
  readonly mailboxes = new Gauge(this.named('mailboxes', 'Mailboxes that are taken.'));
  readonly limit = new Gauge(this.named('mailboxes_limit', 'Mailboxes in all.'));
  readonly clients = new Gauge(this.named('clients', 'Clients that are connected.'));

  readonly subrounds = new Counter({
    ...this.named('subrounds_total', 'Subrounds: on_time, late, skipped or failed.'),
    labelNames: ['outcome'],
  });

  readonly seconds = new Histogram({
    ...this.named('subround_seconds', "From a subround's close to its last answer."),
    buckets: SECONDS,
  });

  readonly packets = new Counter(this.named('packets_total', 'Packets received.'));
  readonly queries = new Counter(this.named('queries_total', 'Queries made ready for a round.'));
  readonly unsent = new Counter(this.named('unsent_total', 'Messages kept from slow clients.'));

  readonly refusals = new Counter({
    ...this.named('refusals_total', 'Connections refused or ended by the server.'),
    labelNames: ['code'],
  });

  private named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `blindfetch_calls_${name}`, help, registers: [this.registry] };
  }
}
