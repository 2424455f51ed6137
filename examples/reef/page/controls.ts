import { MathUtils } from 'three';

export interface Input {
  readonly steer: { readonly x: number; readonly y: number };
  readonly dash: boolean;
}

const DEAD_ZONE = 0.06;
/** How far a finger drags for a full turn, in pixels. */
const FULL_DRAG = 80;

function shaped(offset: number): number {
  return Math.sign(offset) * MathUtils.clamp(Math.abs(offset) - DEAD_ZONE, 0, 1);
}

/** A mouse steers by its offset from the middle, and a finger by its offset from where it landed. */
export function listenToControls(surface: HTMLElement, send: (input: Input) => void): void {
  const keys = new Set<string>();
  const fingers = new Set<number>();
  let landing = { x: 0, y: 0 };
  let pointer = { x: 0, y: 0 };
  let isClicking = false;

  const held = (...codes: string[]): number => Number(codes.some((code) => keys.has(code)));
  const report = (): void => {
    const x = held('KeyD', 'ArrowRight') - held('KeyA', 'ArrowLeft');
    const y = held('KeyW', 'ArrowUp') - held('KeyS', 'ArrowDown');
    // Keys take over until the pointer moves again.
    if (x || y) pointer = { x: 0, y: 0 };
    send({
      steer: { x: x || shaped(pointer.x), y: y || shaped(pointer.y) },
      dash: isClicking || fingers.size > 1 || held('Space', 'ShiftLeft', 'ShiftRight') > 0,
    });
  };

  const onPointer = (event: PointerEvent): void => {
    const { type, pointerId, clientX: x, clientY: y } = event;
    const isGone = type === 'pointerleave';
    if (event.pointerType !== 'touch') {
      isClicking = !isGone && (event.buttons & 1) === 1;
      pointer = { x: 2.6 * (x / innerWidth - 0.5), y: 2.6 * (0.5 - y / innerHeight) };
    } else {
      if (type === 'pointerdown') fingers.add(pointerId);
      if (isGone) fingers.delete(pointerId);
      if (event.isPrimary && type === 'pointerdown') landing = { x, y };
      if (event.isPrimary) pointer = { x: (x - landing.x) / FULL_DRAG, y: (landing.y - y) / FULL_DRAG };
    }
    if (isGone && event.isPrimary) pointer = { x: 0, y: 0 };
    report();
  };
  for (const type of ['pointerdown', 'pointermove', 'pointerup', 'pointerleave'] as const) {
    surface.addEventListener(type, onPointer);
  }

  addEventListener('keydown', ({ code }) => {
    keys.add(code);
    report();
  });
  addEventListener('keyup', ({ code }) => {
    keys.delete(code);
    report();
  });
  // A key that is let go in another tab sends nothing here.
  addEventListener('blur', () => {
    keys.clear();
    pointer = { x: 0, y: 0 };
    isClicking = false;
    report();
  });
}
