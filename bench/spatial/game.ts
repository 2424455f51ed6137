import { colliders, component, defineGame, kind, t } from 'shoal';

export const POINTS = 100_000;

const position = component('position', t.vec2());
export const point = kind('point', { position }, { max: POINTS });
export const points = colliders({ kinds: [point], position });

export default defineGame({ kinds: [point], colliders: [points] });
