/** What sharks do: enter the reef, follow their players' input, and eat. */
import { all, type Handle, owner, sphere, system, type World } from 'shoal';
import { hatch } from './schools.ts';
import {
  badge,
  center,
  eaten,
  fish,
  heading,
  orbit,
  pace,
  player,
  position,
  prize,
  REEF,
  school,
  score,
  shape,
  shark,
  solids,
  stamina,
} from './state.ts';

const SPEED = { cruise: 10, dash: 22 };
/** In radians: the turn in a second, and the steepest climb. */
const STEERING = { turn: 1.7, pitch: 0.9 };
/** How fast speed, turn and pitch follow the input, per second. */
const RESPONSE = 5;
/** Per second. A shark that runs out must get back to `rested` before it dashes again. */
const STAMINA = { drain: 0.5, recovery: 0.2, rested: 0.3 };
const BODY_RADIUS = 1.2;
const BITE_RADIUS = 2.5;
const POINTS = { common: 1, prize: 25 };
const START_DISTANCE = 36;

const clamp = (value: number, min: number, max: number): number => Math.min(Math.max(value, min), max);

export function spawnShark(world: World, joined: Handle): void {
  const taken = world.nodes(shark).map((other) => world.get(other, badge));
  let free = 0;
  while (taken.includes(free)) free++;
  const spawned = world.spawn(shark, { owner: joined, badge: free, body: sphere(BODY_RADIUS) });
  if (spawned) lineUp(world, spawned);
}

/** Puts a shark at its start, rested and with no score. It faces the first school, from a side that its badge picks. */
export function lineUp(world: World, hunter: Handle): void {
  const yaw = 0.35 * world.need(hunter, badge);
  const { x, y, z } = world.need(world.nodes(school)[0], center);
  world.set(hunter, position, {
    x: x - START_DISTANCE * Math.sin(yaw),
    y: y - 3,
    z: z - START_DISTANCE * Math.cos(yaw),
  });
  world.set(hunter, heading, { yaw, pitch: 0 });
  world.set(hunter, pace, { speed: 0, turn: 0, isTired: false });
  world.set(hunter, stamina, 1);
  world.set(hunter, score, 0);
}

export const steer = system('steer', {
  each: shark,
  reads: { owner, players: all(player, { input: player.input }) },
  writes: { heading, pace, stamina },
  run({ owner, players, heading, pace, stamina }, { start, end, dt }) {
    const { steer, dash } = players.input;
    for (let row = start; row < end; row++) {
      const seat = players.rowOf(owner[row]);
      const isDashing = dash[seat] && !pace.isTired[row];
      stamina[row] = clamp(stamina[row] + (isDashing ? -STAMINA.drain : STAMINA.recovery) * dt, 0, 1);
      if (stamina[row] === 0) pace.isTired[row] = 1;
      if (stamina[row] >= STAMINA.rested) pace.isTired[row] = 0;

      pace.speed[row] += ((isDashing ? SPEED.dash : SPEED.cruise) - pace.speed[row]) * RESPONSE * dt;
      pace.turn[row] += (steer.x[seat] * STEERING.turn - pace.turn[row]) * RESPONSE * dt;
      heading.pitch[row] += (steer.y[seat] * STEERING.pitch - heading.pitch[row]) * RESPONSE * dt;
      heading.yaw[row] -= pace.turn[row] * dt;
    }
  },
});

export const cruise = system('cruise', {
  each: shark,
  reads: { pace, solids },
  writes: { position, heading },
  run({ pace, solids, position, heading }, { start, end, dt, node }) {
    const { x, y, z } = position;
    const { yaw, pitch } = heading;
    for (let row = start; row < end; row++) {
      // The edges are soft: a shark levels out near the floor or ceiling, and is turned back past the rim.
      pitch[row] = clamp(pitch[row], (REEF.floor - y[row]) / 4, (REEF.ceiling - y[row]) / 4);
      const beyond = Math.hypot(x[row], z[row]) - REEF.radius;
      const inward = Math.atan2(-x[row], -z[row]) - yaw[row];
      if (beyond > 0) yaw[row] += Math.atan2(Math.sin(inward), Math.cos(inward)) * 0.15 * beyond * dt;

      const step = pace.speed[row] * dt;
      const level = step * Math.cos(pitch[row]);
      const motion = {
        x: level * Math.sin(yaw[row]),
        y: step * Math.sin(pitch[row]),
        z: level * Math.cos(yaw[row]),
      };
      const reached = solids.moveAndSlide(node(row), motion).position;
      x[row] = reached.x;
      y[row] = reached.y;
      z[row] = reached.z;
    }
  },
});

/** It runs over the fish, so that a fish between two sharks is eaten once. A shark's position is its jaws. */
export const eat = system('eat', {
  each: fish,
  reads: { position, orbit, sharks: all(shark, { position }) },
  lookups: [center, shape],
  run({ position, orbit, sharks }, { start, end, node, queue, world, random }) {
    const { count, position: jaws } = sharks;
    for (let row = start; row < end; row++) {
      const x = position.x[row];
      const y = position.y[row];
      const z = position.z[row];
      for (let hunter = 0; hunter < count; hunter++) {
        const gapX = x - jaws.x[hunter];
        const gapY = y - jaws.y[hunter];
        const gapZ = z - jaws.z[hunter];
        if (gapX * gapX + gapY * gapY + gapZ * gapZ > BITE_RADIUS * BITE_RADIUS) continue;
        const points = world.hasTag(node(row), prize) ? POINTS.prize : POINTS.common;
        queue.add(sharks.node(hunter), score, points);
        queue.emit(eaten, { shark: sharks.node(hunter), at: { x, y, z }, points });
        queue.despawn(node(row));
        const elsewhere = world.nodes(school).filter((other) => other !== orbit.school[row]);
        hatch(queue, world, random.pick(elsewhere), random);
        break;
      }
    }
  },
});
