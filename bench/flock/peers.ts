import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** x, y, z, vx, vy and vz for each boid. */
export interface Boids {
  readonly values: Float32Array;
  readonly side: number;
}

export interface PeerRun {
  /** The mean, for a boid in a tick. */
  readonly nanoseconds: number;
  /** The boids after one tick, in the same order. Undefined for a peer with rules of its own. */
  readonly afterOne?: Float32Array;
}

export interface Peer {
  readonly name: string;
  run(boids: Boids, ticks: number): PeerRun;
}

export function scalarPeer(): Peer {
  const folder = mkdtempSync(join(tmpdir(), 'shoal-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const [program, input, output] = ['scalar', 'input', 'output'].map((name) => join(folder, name));
  const flags = ['-std=c++17', '-O3', '-march=native', '-fno-tree-vectorize', '-fno-math-errno'];
  execFileSync(process.env.CXX ?? 'c++', [...flags, 'bench/flock/scalar.cc', '-o', program]);
  return {
    name: 'scalar C++ on a sorted grid',
    run({ values, side }, ticks) {
      writeFileSync(input, values);
      const nanoseconds = Number(execFileSync(program, [input, output, `${side}`, `${ticks}`]));
      return { nanoseconds, afterOne: new Float32Array(new Uint8Array(readFileSync(output)).buffer) };
    },
  };
}
