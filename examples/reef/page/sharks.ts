import type { Handle } from 'shoal/client';
import {
  type BufferGeometry,
  type Camera,
  Color,
  Group,
  MathUtils,
  Mesh,
  type ShaderMaterial,
  Vector3,
} from 'three';
import { type Badge, badgeOf } from './badges.ts';
import { element } from './hud.ts';
import { Motion, STRIDE } from './motion.ts';
import type { Room } from './room.ts';
import { createSharkGeometry } from './shark-model.ts';
import { solidMaterial } from './water.ts';

/** A wave runs down the body, which also curves into a turn. */
const BEND = /* glsl */ `
  uniform float stroke;
  uniform float curve;
  vec3 bend(vec3 point) {
    float back = (2.0 - point.z) / 9.0;
    point.x += (0.05 + 0.6 * back * back) * sin(stroke + 0.75 * point.z) + curve * back * back;
    return point;
  }`;

const scratch = new Vector3();

export class Shark extends Mesh<BufferGeometry, ShaderMaterial> {
  readonly tag = document.createElement('div');
  /** As last received. */
  heading: { readonly yaw: number; readonly pitch: number };
  stamina = 1;
  isDashing = false;
  row = 0;
  /** As drawn. */
  yaw: number;
  pitch = 0;

  constructor({ name, color }: Badge, heading: Shark['heading']) {
    super(
      createSharkGeometry(new Color(color)),
      solidMaterial(BEND, { stroke: { value: 0 }, curve: { value: 0 } }),
    );
    this.heading = heading;
    this.yaw = heading.yaw;
    this.tag.textContent = name;
    this.tag.style.setProperty('--color', color);
  }

  animate(seconds: number): void {
    const { stroke, curve } = this.material.uniforms;
    const turn = MathUtils.clamp(8 * (this.heading.yaw - this.yaw), -1.5, 1.5);
    this.yaw = MathUtils.damp(this.yaw, this.heading.yaw, 14, seconds);
    this.pitch = MathUtils.damp(this.pitch, this.heading.pitch, 14, seconds);
    curve.value = MathUtils.damp(curve.value, turn, 6, seconds);
    stroke.value += seconds * (this.isDashing ? 16 : 6.5);
    this.rotation.set(-this.pitch, this.yaw, -0.45 * curve.value, 'YXZ');
  }
}

/** A model for each shark in the room, and a name over those of the other players. */
export class Sharks extends Group {
  own: Shark | undefined;
  private readonly byHandle = new Map<Handle, Shark>();
  private readonly motion = new Motion();

  receive(room: Room): void {
    const table = room.kinds.shark;
    this.motion.receive(table);
    for (const [handle, { owner, badge, heading, stamina }] of table) {
      let shark = this.byHandle.get(handle);
      if (!shark) {
        shark = new Shark(badgeOf(badge), heading);
        this.byHandle.set(handle, shark);
        this.add(shark);
        if (owner === room.player) this.own = shark;
        else element('tags').append(shark.tag);
      }
      shark.heading = heading;
      shark.isDashing = stamina < shark.stamina;
      shark.stamina = stamina;
    }
    for (const [handle, shark] of this.byHandle) {
      shark.row = table.rowOf(handle);
      if (shark.row >= 0) continue;
      this.byHandle.delete(handle);
      this.remove(shark);
      shark.tag.remove();
      shark.geometry.dispose();
      shark.material.dispose();
    }
  }

  animate(seconds: number): void {
    const { from, to, blend } = this.motion;
    for (const shark of this.byHandle.values()) {
      const at = shark.row * STRIDE;
      shark.position.fromArray(from, at).lerp(scratch.fromArray(to, at), blend);
      shark.animate(seconds);
    }
  }

  placeTags(camera: Camera): void {
    for (const { position, tag } of this.byHandle.values()) {
      const { x, y, z } = scratch
        .copy(position)
        .setY(position.y + 2.6)
        .project(camera);
      tag.hidden = Math.abs(z) > 1;
      tag.style.transform = `translate(${50 + 50 * x}vw, ${50 - 50 * y}vh)`;
    }
  }
}
