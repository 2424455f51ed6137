import { type BufferGeometry, type Color, Float32BufferAttribute, Vector3 } from 'three';

/** Colours each vertex by its position, and leaves a geometry that can be merged with others so painted. */
export function paint(geometry: BufferGeometry, colorAt: (point: Vector3) => Color): BufferGeometry {
  const positions = geometry.getAttribute('position');
  const point = new Vector3();
  const colors: number[] = [];
  for (let index = 0; index < positions.count; index++) {
    colorAt(point.fromBufferAttribute(positions, index)).toArray(colors, 3 * index);
  }
  if (!geometry.index) geometry.setIndex(Array.from({ length: positions.count }, (_, index) => index));
  return geometry.deleteAttribute('uv').setAttribute('color', new Float32BufferAttribute(colors, 3));
}

/** Moves each vertex, and renews the normals. */
export function sculpt(geometry: BufferGeometry, move: (point: Vector3) => void): BufferGeometry {
  const positions = geometry.getAttribute('position');
  const point = new Vector3();
  for (let index = 0; index < positions.count; index++) {
    move(point.fromBufferAttribute(positions, index));
    positions.setXYZ(index, point.x, point.y, point.z);
  }
  geometry.computeVertexNormals();
  return geometry;
}
