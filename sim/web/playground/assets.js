// What the build put into the page: the module, the worker's script, the lessons and the licences.

/**
 * @typedef {{ group: string, name: string, number: number, path: string, rubric?: string }} Lesson
 */
/**
 * @typedef {{ wasm: string, worker: string, files: Record<string, string>, lessons: Lesson[],
 *   licences: string }} Assets
 */

/** @type {Assets} */
export const assets = JSON.parse(document.getElementById('assets')?.textContent ?? '');

/** @param {string} base64 */
export function bytesOfBase64(base64) {
  const letters = atob(base64);
  return new Uint8Array(letters.length).map((_, i) => letters.charCodeAt(i));
}
