import { Pool } from '../../src/host/pool/pool.ts';
import { type Case, type Suite, takeTurns } from '../case.ts';
import { type Peer, scalarPeer } from './peers.ts';
import { StandardFlock } from './standard-flock.ts';

const TICKS = 30;
const TOLERANCE = 1e-3;
/** A pair on the very edge of the radius, or a boid on a wall, may round either way. */
const DISAGREEING_SHARE = 1e-4;

function expectAgreement(ours: Float32Array, theirs: Float32Array): void {
  const differing = ours.filter((value, index) => !(Math.abs(value - theirs[index]) < TOLERANCE)).length;
  if (differing > DISAGREEING_SHARE * ours.length)
    throw new Error(`${differing} values differ from the peer's`);
}

async function against(
  peer: Peer,
  count: number,
  settlingTicks: number,
  rounds: number,
): Promise<Omit<Case, 'name' | 'ratio'>> {
  const pool = new Pool({ workers: 1 });
  const flock = await StandardFlock.open(pool, count, settlingTicks);
  const { before, after } = await flock.firstTick();
  const [value, peerValue] = await takeTurns(
    rounds,
    () => flock.run(TICKS),
    () => {
      const { nanoseconds, afterOne } = peer.run(before, TICKS);
      if (afterOne) expectAgreement(after, afterOne);
      return nanoseconds;
    },
  );
  flock.close();
  await pool.close();
  const details = { simd: pool.kernels.simd, hash: flock.hash };
  return { value, unit: 'ns a boid a tick', peer: peer.name, peerValue, details };
}

const scalar = scalarPeer();

export default {
  'fresh-100k': () => against(scalar, 100_000, 0, 7),
  'settled-100k': () => against(scalar, 100_000, 600, 5),
  'fresh-1m': () => against(scalar, 1_000_000, 0, 3),
} satisfies Suite;
