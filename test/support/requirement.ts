/** Whether a test can run. If not, it says why and the test is to skip; in CI that is a failure. */
export function isAvailable(what, found) {
  if (found) return true;
  if (process.env.CI === 'true') throw new Error(`${what} is missing, and CI may not skip its tests`);
  console.warn(`${what} is missing, so its tests are skipped`);
  return false;
}
