/** Where the schools are, and how a fish gets its place in one. */
import type { Handle, Queue, Random, World } from 'shoal';
import { center, fish, prize, school, shape, species } from './state.ts';

const SCHOOLS = 12;
const GOLDEN_CHANCE = 1 / 250;
const { sardine, anthias, chromis, dottyback, golden } = species.values;

/** Each turns two even draws from 0 to 1 into an orbit, so that many orbits fill the shape. */
const SHAPES = {
  ball(up: number, out: number): { radius: number; height: number } {
    const height = 20 * (up - 0.5);
    return { radius: 2 + Math.sqrt((100 - height ** 2) * (0.3 + 0.7 * out)), height };
  },
  tornado: (up: number, out: number) => ({ radius: 3 + 8 * up ** 2 + 3 * out, height: 26 * up - 12 }),
  ring: (up: number, out: number) => ({ radius: 10 + 6 * out, height: 6 * (up - 0.5) }),
};

/** Lays the schools on a sunflower's spiral, which spaces them evenly. */
export function spawnSchools(world: World): void {
  for (let index = 0; index < SCHOOLS; index++) {
    const angle = index * Math.PI * (3 - Math.sqrt(5));
    const distance = 21 * Math.sqrt(index + 0.4);
    world.spawn(
      school,
      {
        center: {
          x: distance * Math.sin(angle),
          y: world.random.range(17, 21),
          z: distance * Math.cos(angle),
        },
        shape: (['ball', 'tornado', 'ring'] as const)[index % 3],
      },
      { layers: [[sardine, anthias, chromis, dottyback][index % 4]] },
    );
  }
}

/** Adds a fish of a school's species, or rarely a golden one: at once to a world, or later by a queue. */
export function hatch(
  into: Pick<Queue, 'spawn'>,
  world: Pick<World<typeof center | typeof shape>, 'get' | 'layerOf'>,
  home: Handle,
  random: Random,
): void {
  const { x, y, z } = world.get(home, center) ?? { x: 0, y: 0, z: 0 };
  const { radius, height } = SHAPES[world.get(home, shape) ?? 'ball'](random.next(), random.next());
  const angle = random.range(0, 2 * Math.PI);
  into.spawn(
    fish,
    {
      position: { x: x + radius * Math.sin(angle), y: y + height, z: z + radius * Math.cos(angle) },
      velocity: { x: Math.cos(angle), z: -Math.sin(angle) },
      orbit: { school: home, radius, height },
    },
    random.chance(GOLDEN_CHANCE)
      ? { layers: [golden], tags: [prize] }
      : { layers: { [species.id]: world.layerOf(home, species) ?? sardine.id } },
  );
}
