import { expect, test } from 'vitest';
import { simulate } from '../../support/worlds.ts';

/** Each agent takes the mean heading within 1, its own included, and then turns by up to half the noise. */
const VICSEK = `
  const position = component('position', t.vec2());
  const velocity = component('velocity', t.vec2());
  const agent = kind('agent', { position, velocity }, { max: 400 });
  const options = resource('options', { noise: t.f64() });
  const order = resource('order', { sum: t.f64() });
  const momentum = reduction('momentum', 'sum', { length: 2 });
  const SPEED = 0.03;

  const align = flock({
    each: agent, position, velocity, radius: 1,
    separation: 0, cohesion: 0, alignment: { weight: 1, withSelf: true },
    speed: { min: SPEED, max: SPEED },
    bounds: { min: { x: 0, y: 0 }, max: { x: 10, y: 10 } }, edges: 'wrap',
  });
  const jitter = system('jitter', { each: agent, reads: { options }, writes: { position, velocity, momentum },
    run({ options, position, velocity: { x, y }, momentum }, { start, end, random }) {
      const { noise } = options;
      for (let row = start; row < end; row++) {
        const heading = Math.atan2(y[row], x[row]) + noise * random.range(-0.5, 0.5);
        // The flock has moved the agent along its heading before the noise, and the model moves it after.
        position.x[row] += SPEED * Math.cos(heading) - x[row];
        position.y[row] += SPEED * Math.sin(heading) - y[row];
        momentum.add((x[row] = SPEED * Math.cos(heading)), 0);
        momentum.add((y[row] = SPEED * Math.sin(heading)), 1);
      }
    } });
  const measure = system('measure', { reads: { momentum }, writes: { order }, run({ momentum, order }, { tick }) {
    if (tick > 2000) order.sum += Math.hypot(momentum.at(0), momentum.at(1)) / (400 * SPEED);
  } });

  export default defineGame({
    tickRate: 1, kinds: [agent], resources: [order], options, systems: [align, jitter, measure],
    onStart(world) {
      const { random } = world;
      for (let count = 0; count < 400; count++) {
        const heading = random.range(0, 2 * Math.PI);
        world.spawn(agent, { position: { x: random.range(0, 10), y: random.range(0, 10) }, velocity: { x: SPEED * Math.cos(heading), y: SPEED * Math.sin(heading) } });
      }
    },
  });`;

test.each([
  [0.5, 0.99],
  [2, 0.78],
  [3, 0.53],
  [5, 0.07],
])("the Vicsek model's order at noise %f is near %f", async (noise, expected) => {
  const simulation = await simulate(VICSEK, { options: { noise }, seed: 1 });
  simulation.step(10_000);
  const order = simulation.dump().resources.order.sum / 8000;
  expect(Math.abs(order - expected)).toBeLessThan(0.03);
});
