import { misuse } from '../../../protocol/errors.ts';
import { limits } from '../../../protocol/limits.ts';
import { checkInteger } from '../../data/definition-check.ts';
import type { Kernels } from '../../data/kernels.ts';

export interface TriangleMesh {
  readonly declares: 'triangleMesh';
  readonly vertices: Float32Array;
  readonly indices: Uint32Array;
}

function checkTriples(thing: string, list: ArrayLike<number>): void {
  const isList = Array.isArray(list) || ArrayBuffer.isView(list);
  if (!isList || !(list.length > 0 && list.length % 3 === 0))
    throw misuse(
      thing,
      'a list whose length is a multiple of 3, and not 0',
      isList ? Array.from(list) : list,
    );
}

/** A surface of two-sided triangles: x, y and z for each vertex, and three indices for each triangle. */
export function triangleMesh(vertices: ArrayLike<number>, indices: ArrayLike<number>): TriangleMesh {
  checkTriples('triangleMesh() vertices', vertices);
  checkTriples('triangleMesh() indices', indices);
  if (indices.length > 3 * limits.meshTriangles)
    throw misuse('triangleMesh()', `at most ${limits.meshTriangles} triangles`, indices.length / 3);
  for (let at = 0; at < vertices.length; at++) {
    if (typeof vertices[at] !== 'number' || !Number.isFinite(Math.fround(vertices[at])))
      throw misuse(`triangleMesh() vertices[${at}]`, 'a finite number', vertices[at]);
  }
  const last = vertices.length / 3 - 1;
  for (let at = 0; at < indices.length; at++)
    checkInteger(`triangleMesh() indices[${at}]`, indices[at], 0, last);
  return {
    declares: 'triangleMesh',
    vertices: Float32Array.from(vertices),
    indices: Uint32Array.from(indices),
  };
}

/** Builds the tree of each enum value's mesh, behind a table of where they lie. */
export function buildMeshes(
  kernels: Kernels,
  meshes: readonly (TriangleMesh | undefined)[],
  axes: number,
): Uint8Array {
  if (meshes.length === 0) return new Uint8Array(0);
  const offsets = new Map<TriangleMesh, number>();
  let size = limits.enumValues * Uint32Array.BYTES_PER_ELEMENT;
  for (const mesh of new Set(meshes)) {
    if (!mesh) continue;
    offsets.set(mesh, size);
    size += kernels.meshBytes(mesh.indices.length / 3);
  }
  if (size > limits.blockBytes)
    throw misuse('colliders() meshes', `at most ${limits.blockBytes} bytes`, size);
  const bytes = new Uint8Array(size);
  new Uint32Array(bytes.buffer).set(meshes.map((mesh) => (mesh && offsets.get(mesh)) ?? 0));
  for (const [{ vertices, indices }, offset] of offsets)
    kernels.buildMesh(vertices, indices, axes, bytes.subarray(offset));
  return bytes;
}
