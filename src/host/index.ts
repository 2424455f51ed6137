export type { Verdict } from '../system/replay/verify-replay.ts';
export { type LoadTestOptions, type LoadTestResult, loadTest } from './load-test.ts';
export { type RunOptions, type RunResult, run } from './run.ts';
export type { LogEntry } from './server/log.ts';
export { type ServeOptions, type Server, serve } from './server/serve.ts';
export { type VerifyOptions, verify } from './verify.ts';
