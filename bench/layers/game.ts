import { component, defineGame, kind, layerGroup, system, t, tag } from 'shoal';

export const NODES = 1_000_000;

const guid = (number: number): string =>
  `${number.toString(16).padStart(8, '0')}-0000-0000-0000-000000000000`;

/** As many values as a 32-bit mask column can stand for. */
export const Zone = layerGroup(guid(1), {
  values: Object.fromEntries(Array.from({ length: 32 }, (_, index) => [`zone${index}`, guid(0x100 + index)])),
});
export const Marked = tag(guid(2));

export const position = component('position', t.vec3());
export const velocity = component('velocity', t.vec3());
export const mote = kind('mote', { position, velocity }, { max: NODES });

const move = system('move', {
  each: mote,
  reads: { velocity },
  writes: { position },
  run({ position, velocity }, { start, end, dt }) {
    for (let row = start; row < end; row++) {
      position.x[row] += velocity.x[row] * dt;
      position.y[row] += velocity.y[row] * dt;
      position.z[row] += velocity.z[row] * dt;
    }
  },
});

export default defineGame({
  kinds: [mote],
  systems: [move],
  layout: (builder) => builder.group(Zone).tag(Marked),
});
