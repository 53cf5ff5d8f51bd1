/** What one line of a list blocks, whichever of the usual formats it is in. */
import { isIP } from 'node:net';
import { excerpt, Malformed } from '../input/faults.ts';

/** Links, hosts or hashes, or else the label under which the line is counted as left out. */
export type Reading = string[] | { leftOut: string };

const COMMENT = /^(?:[!;]|#(?![#@?$%]\S)|\/\/(?:\s|$)|\[(?:adblock|adguard|ublock)[^\]]*\]$)/i;
const OTHER_RULES = { leftOut: 'rules that block no whole site or address (left out)' };
/** Options with which a rule still blocks every visit. */
const PLAIN_OPTIONS = /^(?:important|all|doc|document|popup)$/;
const COSMETIC = /^[^\s/]*#[@?$%]*#/;
/** dnsmasq's and Unbound's ways to block a name. */
const DNSMASQ = /^(?:address|local|server)=\/(.+)\/(?:#|[\d.:]*)$/;
const UNBOUND = /^local-zone:\s*"?([^\s"]+)"?\s+(?:always_\w+|refuse|deny|static|redirect)$/;

/** Whether the text is a filter list for an ad blocker, most of whose rules name no site. */
export function isFilterList(head: string): boolean {
  return /^\s*(?:\|\||\[adblock)/im.test(head);
}

/** `||host^`, `||host/path` or `|https://host/path|`. */
function readRule(rule: string): Reading {
  const [pattern = '', options] = rule.split(/\$(?=[^$/]*$)/);
  if (options?.split(',').some((option) => !PLAIN_OPTIONS.test(option))) {
    return { leftOut: 'rules with conditions (left out)' };
  }
  const link = pattern.replace(/^\|\|?(?:\*\.)?/, '').replace(/(?:\^|(?<=\/)\*)?\|?$/, '');
  return /[*^|\s]|^$/.test(link) || pattern.endsWith('.') ? OTHER_RULES : [link];
}

function withoutComment(line: string): string {
  return line.replace(/\s[#;].*|^([^/#]*)#.*/s, '$1').trim();
}

/** `line` has no space around it. */
export function readLine(line: string, inFilterList: boolean): Reading {
  if (!inFilterList && /^[\w.-]+$/.test(line)) return [line];
  if (line === '' || line === '\x1a' || COMMENT.test(line)) return [];
  if (line.startsWith('@@')) return { leftOut: 'exceptions (not applied)' };
  if (inFilterList && COSMETIC.test(line)) return OTHER_RULES;
  if (line.startsWith('|')) return readRule(line.replace(/\s+[#!].*/s, ''));
  if (line.startsWith('#')) return [];
  const names = (DNSMASQ.exec(line) ?? UNBOUND.exec(line))?.[1];
  if (names !== undefined) return names.split('/');

  const entry = withoutComment(line);
  const [first = '', ...rest] = entry.split(/\s+/);
  if (rest.length > 0 && (first === '0' || isIP(first) !== 0)) return rest;
  if (/^[a-z]+:\/\/[^\s,;]*?\/|^[a-z]+:\/\/\S+$/i.test(entry)) return [entry];
  if (inFilterList) return /^\w[\w-]*(?:\.[\w-]+)+$/.test(entry) ? [entry] : OTHER_RULES;
  if (rest.length === 0) return [entry];
  throw new Malformed(
    `${excerpt(line)} is not a host, a URL, a line of a hosts file or a ||rule^`,
    'correct it, or start the line with # to make it a comment',
  );
}
