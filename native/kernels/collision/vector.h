// Geometry uses only + − × / and the square root, which round alike on every machine.
#pragma once

#include "kernels/span.h"

namespace shoal::collision {

constexpr double kInfinity = __builtin_inf();

struct Vector {
  double x, y, z;
};

inline Vector vectorOf(const float* values) {
  return {values[0], values[1], values[2]};
}

inline Vector operator+(Vector a, Vector b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

inline Vector operator-(Vector a, Vector b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

inline Vector operator*(Vector a, double factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}

inline Vector operator/(Vector a, double divisor) {
  return {a.x / divisor, a.y / divisor, a.z / divisor};
}

inline Vector operator-(Vector a) {
  return Vector{} - a;
}

inline double dot(Vector a, Vector b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

inline Vector cross(Vector a, Vector b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline double squared(Vector a) {
  return dot(a, a);
}

inline double length(Vector a) {
  return __builtin_sqrt(squared(a));
}

inline Vector absolute(Vector a) {
  return {__builtin_fabs(a.x), __builtin_fabs(a.y), __builtin_fabs(a.z)};
}

inline Vector lower(Vector a, Vector b) {
  return {least(a.x, b.x), least(a.y, b.y), least(a.z, b.z)};
}

inline Vector upper(Vector a, Vector b) {
  return {greatest(a.x, b.x), greatest(a.y, b.y), greatest(a.z, b.z)};
}

// The part of `a` at right angles to `direction`, which must not be zero.
inline Vector across(Vector a, Vector direction) {
  return a - direction * (dot(a, direction) / squared(direction));
}

struct Rotation {
  Vector axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  // The quaternion need not have unit length. Zero is no rotation.
  static Rotation of(Vector v, double w) {
    if (!(squared(v) > 0)) return {};
    const double s = 2 / (squared(v) + w * w);
    return {{{1 - s * (v.y * v.y + v.z * v.z), s * (v.x * v.y + v.z * w), s * (v.x * v.z - v.y * w)},
             {s * (v.x * v.y - v.z * w), 1 - s * (v.x * v.x + v.z * v.z), s * (v.y * v.z + v.x * w)},
             {s * (v.x * v.z + v.y * w), s * (v.y * v.z - v.x * w), 1 - s * (v.x * v.x + v.y * v.y)}}};
  }

  Vector apply(Vector a) const { return axes[0] * a.x + axes[1] * a.y + axes[2] * a.z; }
  Vector undo(Vector a) const { return {dot(axes[0], a), dot(axes[1], a), dot(axes[2], a)}; }
};

// A box along the axes.
struct Bounds {
  Vector low, high;

  static Bounds around(Vector center, Vector extent) { return {center - extent, center + extent}; }
  Bounds grown(Vector extent) const { return {low - extent, high + extent}; }
  Bounds swept(Vector motion) const { return {lower(low, low + motion), upper(high, high + motion)}; }
};

}  // namespace shoal::collision
