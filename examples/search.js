import { connect } from 'blindfetch/client';

const [url, name, words] = process.argv.slice(2);
const dataset = await connect(url ?? 'http://127.0.0.1:8080', name ?? 'wikipedia');
const [best] = await dataset.search(words ?? 'volcanic rock that floats');
console.log(best?.title);
await dataset.close();
