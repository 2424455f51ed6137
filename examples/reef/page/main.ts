import { Scene } from 'three';
import { ChaseCamera } from './chase-camera.ts';
import { listenToControls } from './controls.ts';
import { Fish } from './fish.ts';
import { celebrate, element, showNotice, showRoom } from './hud.ts';
import { Bursts, createPlankton, screenHeight } from './particles.ts';
import { Rocks } from './rocks.ts';
import { join } from './room.ts';
import { Screen } from './screen.ts';
import { createSeaFloor } from './sea-floor.ts';
import { Sharks } from './sharks.ts';
import { createOpenWater, time } from './water.ts';

async function play(): Promise<void> {
  const canvas = element<HTMLCanvasElement>('sea');
  const screen = new Screen(canvas);
  const camera = new ChaseCamera();
  const fish = new Fish();
  const rocks = new Rocks();
  const sharks = new Sharks();
  const bursts = new Bursts();
  const scene = new Scene().add(
    createOpenWater(),
    createSeaFloor(),
    createPlankton(),
    fish,
    rocks,
    sharks,
    bursts,
  );
  // Shaders are compiled before joining, so that the shark does not swim off unseen meanwhile.
  screen.prepare(scene, camera);

  const room = await join();
  const receive = (): void => {
    fish.receive(room);
    rocks.receive(room);
    sharks.receive(room);
  };
  receive();
  room.onTick(receive);
  room.onEvent('eaten', ({ shark, at, points }) => {
    const isPrize = points > 1;
    bursts.burst(at, isPrize);
    if (room.kinds.shark.get(shark)?.owner === room.player) celebrate(isPrize);
  });
  room.onClose(({ reason }) => {
    screen.stop();
    showNotice(`Disconnected: ${reason || 'the connection was lost'}.`);
  });
  listenToControls(canvas, (input) => room.input(input));

  screen.start(scene, camera, (seconds) => {
    time.value += seconds;
    screenHeight.value = canvas.height;
    fish.animate();
    sharks.animate(seconds);
    if (sharks.own) camera.follow(sharks.own, seconds);
    sharks.placeTags(camera);
    showRoom(room);
  });
}

play().catch((error: Error) => showNotice(`The game could not start.\n${error.message}`));
