/** `tsc` and `eslint --max-warnings 0 .` in one process, so that the types are worked out once. */
import { ESLint } from 'eslint';
import ts from 'typescript';

const host = {
  getCanonicalFileName: (name) => name,
  getCurrentDirectory: () => process.cwd(),
  getNewLine: () => '\n',
};

const config = ts.getParsedCommandLineOfConfigFile(`${process.cwd()}/tsconfig.json`, undefined, {
  ...ts.sys,
  onUnRecoverableConfigFileDiagnostic(diagnostic) {
    throw new Error(ts.formatDiagnostic(diagnostic, host));
  },
});
const program = ts.createProgram({
  rootNames: config.fileNames,
  options: config.options,
  configFileParsingDiagnostics: config.errors,
});
const diagnostics = ts.getPreEmitDiagnostics(program);
process.stdout.write(ts.formatDiagnostics(diagnostics, host));

const eslint = new ESLint({
  overrideConfig: {
    files: [(path) => config.fileNames.includes(path)],
    languageOptions: { parserOptions: { project: null, programs: [program] } },
  },
});
const results = await eslint.lintFiles('.');
process.stdout.write(await (await eslint.loadFormatter()).format(results));

if (diagnostics.length > 0 || results.some(({ messages }) => messages.length > 0)) {
  process.exitCode = 1;
}
