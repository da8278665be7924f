// The licences of all the third-party code that goes into the playground.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const RULE = '='.repeat(72);
const LIBCSV_NOTE =
  'libcsv is linked unchanged from the source package of Debian or Ubuntu. To use another\n' +
  'version, put it in build/wasm/sources/libcsv-dev in the source tree of retrysim, delete\n' +
  'build/wasm/borrowed.o and run `make playground`.';

/** @param {string} name @param {string[]} files */
function notice(name, files) {
  return [
    `${RULE}\n${name}\n${RULE}`,
    ...files.map((file) => readFileSync(file, 'utf8').trim()),
  ].join('\n\n');
}

/** @param {string} folder of an npm package */
function packageNotice(folder) {
  const files = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
  if (files.length === 0) throw new Error(`${folder} has no licence file`);
  return notice(
    folder.replace(/.*node_modules\//, ''),
    files.map((name) => join(folder, name)),
  );
}

/**
 * @param {string} sources the folder of unpacked source packages
 * @param {string[]} bundled the paths of all bundled scripts
 */
export function licenceText(sources, bundled) {
  const packages = new Set(
    bundled.flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  return [
    notice('libyaml', [join(sources, 'libyaml-dev/License')]),
    notice('Jansson', [join(sources, 'libjansson-dev/LICENSE')]),
    notice('libcsv', [
      join(sources, 'libcsv-dev/debian/copyright'),
      join(sources, 'libcsv-dev/COPYING.LESSER'),
    ]),
    LIBCSV_NOTE,
    notice('xxHash', ['/usr/share/doc/libxxhash-dev/copyright']),
    notice('wasi-libc', ['/usr/share/doc/wasi-libc/copyright']),
    ...[...packages].sort().map(packageNotice),
  ].join('\n\n');
}
