import { connect } from 'blindfetch/client';

const { VITE_SERVER = 'http://127.0.0.1:8080', VITE_READ_TOKEN } = import.meta.env;
const parts = await connect(VITE_SERVER, 'parts', { token: VITE_READ_TOKEN });
const result = await parts.get('A1');
document.body.textContent = result.found ? `A1 is a ${result.value}` : 'A1 is absent';
