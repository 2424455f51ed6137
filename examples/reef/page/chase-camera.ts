import { MathUtils, PerspectiveCamera, Vector3 } from 'three';
import type { Shark } from './sharks.ts';

const FIELD_OF_VIEW = 60;
const LOWEST = 4;
const HIGHEST = 42;
const UP = new Vector3(0, 1, 0);
/** From the shark's jaws, with z ahead. Looking over its shoulder shows its flank, not just its tail. */
const EYE = new Vector3(-5.6, 4.2, -14);
const TARGET = new Vector3(0, 1.4, 10);

/** Trails a shark, swinging wide in turns and widening in a dash. */
export class ChaseCamera extends PerspectiveCamera {
  private yaw: number | undefined;
  private pitch = 0;
  private readonly target = new Vector3();

  constructor() {
    super(FIELD_OF_VIEW, 1, 0.5, 400);
  }

  follow(shark: Shark, seconds: number): void {
    this.yaw = MathUtils.damp(this.yaw ?? shark.yaw, shark.yaw, 4, seconds);
    this.pitch = MathUtils.damp(this.pitch, shark.pitch, 3, seconds);
    this.position.copy(EYE).y -= 6 * this.pitch;
    // A narrow screen has no room to look from the side.
    this.position.x *= Math.min(this.aspect ** 2, 1);
    this.position.applyAxisAngle(UP, this.yaw).add(shark.position);
    this.position.y = MathUtils.clamp(this.position.y, LOWEST, HIGHEST);
    this.target.copy(TARGET).y += 8 * this.pitch;
    this.lookAt(this.target.applyAxisAngle(UP, this.yaw).add(shark.position));
    this.fov = MathUtils.damp(this.fov, FIELD_OF_VIEW + (shark.isDashing ? 12 : 0), 4, seconds);
    this.updateProjectionMatrix();
    this.updateMatrixWorld();
  }
}
